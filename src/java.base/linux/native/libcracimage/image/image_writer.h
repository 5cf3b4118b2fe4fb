/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_IMAGE_WRITER_H
#define CRAC_IMAGE_WRITER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#include "image/keys.h"
#include "image/manifest.h"
#include "pages/codec.h"
#include "pages/page_stream.h"
#include "util/directory_lock.h"
#include "util/error.h"
#include "util/strings_list.h"

/* A generation that is being written. Its directory is locked against other writers. */
typedef struct {
    int directory;
    int generation;
    char* name;
    struct stat access; /* the owner and mode of new files */
    bool is_transient; /* it is for one restore on this host: nothing waits for the disk, and memory gets no checksum */
    PublicKeys recipients; /* if there are any, new parts stay in memory, and are published only in sealed form */
    const char* cache;     /* one that may have the replaced image, beside the user's usual one; or NULL */
    Manifest replaced;     /* zeroed if the directory had no image */
    uint64_t allocated;    /* bytes on disk, once it is published */
    Strings warnings;      /* for the user, from image_begin */
} ImageWriter;

/* Creates what is missing of an image's directory. The last part is private. */
bool image_make_directory(const char* path, Error* error);

/* Creates the directory if need be, and an empty generation in it. */
bool image_begin(ImageWriter* writer, const char* directory, MayWait may_wait, Error* error);

/* Gives the generation the access that has been granted to the published one. It starts out private. */
bool image_inherit_access(ImageWriter* writer, int published, Error* error);

/* Opens a new part for writing, or returns -1. */
int image_create_part(const ImageWriter* writer, const char* name, Error* error);

/* Makes a file in memory a part, for as long as this process keeps the descriptor. */
bool image_adopt_part(const ImageWriter* writer, const char* name, int fd, Error* error);

/* Removes all of the generation's parts whose names fit a pattern, but those that hold memory. */
bool image_remove_parts(const ImageWriter* writer, const char* pattern, Error* error);

/* Writes a part that holds memory, by its unpacked name: plain or packed. A chunk size of 0 is the codec's default. */
bool image_write_pages(const ImageWriter* writer, const char* name, const PageSource* source, Codec codec,
                       uint32_t chunk_size, Error* error);

/* Replaces the generation's own parts that hold memory by their packed form. */
bool image_pack(const ImageWriter* writer, Codec codec, Error* error);

/* Sends what has been written so far on its way to the disk. */
bool image_start_writeback(const ImageWriter* writer, Error* error);

/*
 * Adds the generation's files to those that the manifest lists, makes them
 * durable, and then replaces the published image in one step.
 */
bool image_publish(ImageWriter* writer, Manifest* manifest, Error* error);

/* Removes the generation. The published image stays as it is. */
void image_abandon(ImageWriter* writer);

/* Unlocks the directory. The recipients stay the caller's. */
void ImageWriter_cleanup(ImageWriter* writer);

#endif
