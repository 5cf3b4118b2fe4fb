/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PACKED_FORMAT_H
#define CRAC_PACKED_FORMAT_H

#include <stddef.h>
#include <stdint.h>

#include "pages/checksum.h"

/* The layout of a packed file, as doc/image-format.md describes it. */

#define PACKED_MAGIC   "ThawPack"
#define PACKED_VERSION 2

/* So many chunks share a table. A reader loads a table when it first needs one of them. */
#define GROUP_CHUNKS 1024

typedef struct {
    char magic[8];
    uint32_t version, codec;
    uint64_t chunk_size, size;
    uint64_t index_checksum;
    uint64_t checksum; /* of the fields above */
} PackedHeader;

typedef struct __attribute__((packed)) {
    uint64_t checksum;
    uint32_t stored; /* 0 for zeros, the chunk's own length if it is raw */
} ChunkEntry;

/* In the place of a stored length. */
#define CHUNK_INHERITED UINT32_MAX

/* The name follows. */
typedef struct {
    uint64_t identity;    /* the checksum in the parent's header */
    uint64_t name_length; /* 0 if there is no parent */
} ParentRecord;

typedef struct {
    uint64_t offset, checksum; /* of the table, which follows the group's chunks */
} GroupEntry;

static inline uint64_t packed_header_checksum(const PackedHeader* header) {
    return checksum_bytes(header, offsetof(PackedHeader, checksum));
}

static inline uint64_t packed_chunk_count(uint64_t size, uint64_t chunk_size) {
    return size / chunk_size + (size % chunk_size != 0);
}

#endif
