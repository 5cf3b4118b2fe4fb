/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PACKED_FILE_H
#define CRAC_PACKED_FILE_H

#include <stdint.h>

#include "codec.h"

/* A file in chunks that decompress on their own. The format is described in doc/image-format.md. */

#define PACKED_MIN_CHUNK (4 << 10)
#define PACKED_MAX_CHUNK (256 << 10)

typedef struct __attribute__((packed)) {
    uint64_t checksum;
    uint32_t stored;        /* 0 for zeros, the chunk's own length if it is raw */
} ChunkEntry;

typedef struct {
    int fd;
    const char* name;
    Codec codec;
    uint32_t chunk_size;
    uint64_t size;          /* unpacked */
    uint64_t count;
    ChunkEntry* index;
    uint64_t* offsets;      /* of each chunk in the file, and of the end of the last */
} PackedFile;

uint32_t packed_default_chunk_size(Codec codec);
bool packed_is_chunk_size(uint64_t size);

/* Packs all of one file into another, which is empty. */
bool packed_write(int from, int to, Codec codec, uint32_t chunk_size);

/* Reads and checks the index. The file then owns the descriptor, and must be closed even if this fails. */
bool packed_open(PackedFile* file, int fd, const char* name);
void packed_close(PackedFile* file);

/* The unpacked length of that many chunks. Only the file's last can be short. */
size_t packed_length(const PackedFile* file, uint64_t first, uint64_t count);

/* Checks and unpacks chunks, of at most PACKED_MAX_CHUNK bytes together. Any thread may call it. */
bool packed_read(const PackedFile* file, uint64_t first, uint64_t count, char* out);

#endif
