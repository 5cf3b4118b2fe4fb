/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_FIRST_PAGES_H
#define CRAC_FIRST_PAGES_H

#include <stdbool.h>
#include <stddef.h>

#include "cracimage.h"
#include "image/image_writer.h"
#include "image/working_set.h"
#include "util/error.h"
#include "util/file_io.h"

/*
 * All that a restore and its first request read of an image's memory, once more: in one piece, and compressed.
 * A disk delivers that far sooner than thousands of scattered pages. A packed image has there only what would
 * otherwise be unpacked on demand. doc/image-format.md describes the part.
 */

/* Each costs a restore two mappings. */
#define FIRST_PAGES_MOST_SECTIONS 4096

typedef struct {
    Section* sections; /* of the memory part, by offset */
    size_t count;
    uint64_t start; /* where their bytes follow each other in the file that has them */
} FirstPages;

/* For a revision of the image, which may differ in being packed. Writes nothing if that would not gain from it. */
bool first_pages_write(const Image* image, const WorkingSet* set, bool is_packed, const ImageWriter* writer,
                       Error* error);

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
