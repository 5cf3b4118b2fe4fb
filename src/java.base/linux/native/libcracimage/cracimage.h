/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CRACIMAGE_H
#define CRAC_CRACIMAGE_H

#include <stdbool.h>

#include "image/download.h"
#include "image/keys.h"
#include "image/manifest.h"
#include "pages/page_stream.h"
#include "util/error.h"
#include "util/file_io.h"

/*
 * An image, for those who read it. image/image_writer.h makes one, and host/ says whether this host can restore it.
 *
 * A part is a file of the image. Between it and its stored bytes there may be a download, a signature and a seal.
 */
typedef struct Image Image;

/* Opens the one that a directory has published. No checkpoint removes it while it is open. Returns NULL if it fails. */
Image* image_open(const char* directory, Error* error);

/* One that is not published: in a generation that is being written, or in a download, which it then owns. */
Image* image_in_generation(const Manifest* manifest, int generation);
Image* image_in_download(const Manifest* manifest, Download download);

void image_close(Image* image);
void Image_cleanup(Image** image);

/* Reads only the manifest of a directory, into a zeroed one. */
bool image_peek(const char* directory, Manifest* manifest, Error* error);

/* With keys to trust, only what one of them has signed can be read from here on. With a secret key, it is unsealed. */
bool image_unlock(Image* image, const ImageKeys* keys, Error* error);

/* That of a sealed image says nearly nothing until it is unlocked. */
const Manifest* image_manifest(const Image* image);
/* The same, for changes that only this process sees. */
Manifest* image_edit_manifest(Image* image);
/* The one in its directory. */
const Manifest* image_stored_manifest(const Image* image);

bool image_is_sealed(const Image* image);
/* Whether it is sealed, and has not been given its key. */
bool image_is_locked(const Image* image);
/* Whether what is read from it must not be kept on a disk, or be taken from there unchecked. */
bool image_is_protected(const Image* image);
/* Whether the files of its generation are its parts as they are, so that another program may read them. */
bool image_is_direct(const Image* image);

/* Both take a record of its manifest, and return NULL if they fail. The second unpacks a packed part. */
PageSource* image_open_part(const Image* image, const FileRecord* part, Error* error);
PageSource* image_open_pages(const Image* image, const FileRecord* part, Error* error);

/* Where it is stored. It has either a directory with a generation, or a download; the others are NULL or -1. */
const char* image_directory(const Image* image);
int image_generation(const Image* image);
const Download* image_download(const Image* image);

/* Lets a checkpoint remove the generation. Parts that are open stay readable. */
void image_release_generation(Image* image);

/* Moves its descriptors to numbers that are no lower. Call it while no part is open. */
void image_raise_descriptors(Image* image, int lowest);

/* Has a function hear of each read of stored bytes, by their place in a download. */
void image_watch_reads(Image* image, void (*note)(Section section, void* context), void* context);

#endif
