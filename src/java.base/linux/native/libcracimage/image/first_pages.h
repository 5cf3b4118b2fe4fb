/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_FIRST_PAGES_H
#define CRAC_FIRST_PAGES_H

#include <stdbool.h>
#include <stddef.h>

#include "cracimage.h"
#include "image/image_writer.h"
#include "image/working_set.h"
#include "pages/overlay.h"
#include "util/error.h"
#include "util/file_io.h"

/*
 * All that a restore and its first request read of an image's memory, in one piece, and compressed. A disk delivers
 * that far sooner than thousands of scattered pages. A plain image has those pages twice. A packed one has only those
 * there that would be unpacked on demand, and zeros in their places. doc/image-format.md describes the part.
 */

/* Each costs a restore two mappings. */
#define FIRST_PAGES_MOST_SECTIONS 4096

/* Their sections are those of the memory part. */
typedef Overlay FirstPages;

/* For a revision of the image that has this codec and chunk size. Chooses none if that would not gain from them. */
bool first_pages_write(FirstPages* chosen, const Image* image, const WorkingSet* set, Codec codec, uint32_t chunk_size,
                       const ImageWriter* writer, Error* error);

/* Takes the source of a packed memory part, and returns one that has them too. */
PageSource* first_pages_lay_over(PageSource* memory, const Image* image, Error* error);

bool first_pages_are_in(const Image* image);

/* Whether a restore can take them in the place of a memory part that it would map as it is stored. */
bool first_pages_stand_in(const Image* image);

/* Fills an empty file with them. */
bool first_pages_unpack(FirstPages* pages, const Image* image, int fd, Error* error);

/* For a lazy restore: puts any that the image has at their places in the file of its unpacked memory. */
bool first_pages_put(const Image* image, int memory_file, Error* error);

/* The working set, without what a lazy restore gets from them. */
bool first_pages_read_rest(WorkingSet* set, const Image* image, Error* error);

#endif
