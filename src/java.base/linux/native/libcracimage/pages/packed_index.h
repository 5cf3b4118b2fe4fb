/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PACKED_INDEX_H
#define CRAC_PACKED_INDEX_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "pages/packed_file.h"
#include "pages/packed_format.h"
#include "pages/page_stream.h"
#include "util/error.h"

/* Where the chunks of a packed file are, in either version. Any thread may ask. */
typedef struct {
    PageSource* stored;
    PackedHeader header;
    PackedFacts facts;
    uint64_t chunk_count, group_count;
    uint64_t first_group; /* where it starts */
    GroupEntry* directory;
    struct Table* _Atomic* tables;
} PackedIndex;

typedef struct {
    uint64_t offset, checksum;
    uint32_t stored;
    bool is_inherited;
} Chunk;

/* Takes the source. Close the index even if this fails. */
bool packed_index_open(PackedIndex* index, PageSource* stored, Error* error);
void packed_index_close(PackedIndex* index);

bool packed_index_find(const PackedIndex* index, uint64_t number, Chunk* chunk, Error* error);

/* Only the last can be short. */
size_t packed_chunk_length(const PackedIndex* index, uint64_t number);

#endif
