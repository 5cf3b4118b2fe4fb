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
 * All that a restore and its first request read of a plain image's memory, once more: in one piece, and compressed.
 * A disk delivers that far sooner than thousands of scattered pages. doc/image-format.md describes the part.
 */

/* Each costs a restore two mappings. */
#define FIRST_PAGES_MOST_SECTIONS 4096

typedef struct {
    Section* sections; /* of the memory part, by offset */
    size_t count;
    uint64_t start; /* where their bytes follow each other in the file that has them */
} FirstPages;

/* Writes nothing for an image that would not gain from it. */
bool first_pages_write(const Image* image, const WorkingSet* set, const ImageWriter* writer, Error* error);

/* Whether a restore of this image can use them. */
bool first_pages_are_in(const Image* image);

/* Fills an empty file with them. */
bool first_pages_unpack(FirstPages* pages, const Image* image, int fd, Error* error);

#endif
