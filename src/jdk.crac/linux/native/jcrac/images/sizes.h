/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_SIZES_H
#define JCRAC_SIZES_H

#include <stdbool.h>
#include <stdint.h>

#include "cracimage.h"
#include "pages/codec.h"
#include "util/error.h"

/* What the memory in an image is made of, in bytes. */

typedef struct {
    uint64_t zero, raw, compressed; /* together, the memory */
    uint64_t stored;                /* what that takes in the files */
} Size;

/* "shared" is shared memory, such as ZGC's heap, and the memory of child processes. */
#define KIND_COUNT 7
extern const char* const KINDS[KIND_COUNT];

typedef struct {
    Size kinds[KIND_COUNT];
    Size total;
    uint64_t on_disk; /* of the whole generation */
    Codec codec;
    uint32_t chunk_size;
} Sizes;

bool sizes_measure(const Image* image, Sizes* sizes, Error* error);

static inline uint64_t size_memory(const Size* size) {
    return size->zero + size->raw + size->compressed;
}

#endif
