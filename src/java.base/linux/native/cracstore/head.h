/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_HEAD_H
#define CRAC_HEAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "cracimage.h"
#include "util/error.h"
#include "util/file_io.h"

/*
 * An object with a copy of what a restore reads first, in that order, so that a few long
 * requests get what lies scattered over the parts. doc/image-format.md describes it.
 */

#define HEAD_NAME "crac-head"

typedef struct {
    Section* pieces; /* by their places in a Download, in whole blocks */
    size_t count;
    uint64_t start, length; /* of their bytes in the object */
} Head;

/*
 * Returns a file with the object for an image, or -1.
 * Of a sealed image without its key, it has only the small parts. With the key, the image is unlocked.
 */
int head_make(Image* image, const char* key_file, Error* error);

/* The length of all that comes before the pieces' bytes, or 0 if that is damaged. */
uint64_t head_table_end(const char* bytes, size_t length);

/* Takes that much of the object, and returns whether it is sound. Free the pieces in any case. */
bool head_parse(Head* head, const char* bytes, size_t length, uint64_t download_size);

#endif
