/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PACKED_FORMAT_H
#define CRAC_PACKED_FORMAT_H

#include <stddef.h>

#include "checksum.h"

/* The layout of a packed file, as doc/image-format.md describes it. */

#define PACKED_MAGIC   "ThawPack"
#define PACKED_VERSION 1

typedef struct {
    char magic[8];
    uint32_t version, codec;
    uint64_t chunk_size, size;
    uint64_t index_checksum;
    uint64_t checksum;      /* of the fields above */
} PackedHeader;

typedef struct __attribute__((packed)) {
    uint64_t checksum;
    uint32_t stored;        /* 0 for zeros, the chunk's own length if it is raw */
} ChunkEntry;

static inline uint64_t packed_header_checksum(const PackedHeader* header) {
    return checksum_bytes(header, offsetof(PackedHeader, checksum));
}

static inline uint64_t packed_chunk_count(uint64_t size, uint64_t chunk_size) {
    return size / chunk_size + (size % chunk_size != 0);
}

#endif
