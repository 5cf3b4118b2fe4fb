/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "pages/block_source.h"
#include "pages/page_stream.h"
#include "util/error.h"
#include "util/file_io.h"

/* So many stay in the CPU's cache between the layers. */
#define BLOCKS_AT_ONCE 16

static bool read_blocks(const PageSource* source, Section section, char* out, Error* error) {
    const BlockSource* blocks = (const BlockSource*) source;
    size_t content = STORED_BLOCK - blocks->overhead;
    uint64_t end = section.offset + section.length, last = howmany(end, content);
    char stored[BLOCKS_AT_ONCE * STORED_BLOCK], opened[STORED_BLOCK];
    for (uint64_t first = section.offset / content, number = first; section.length > 0 && number < last; number++) {
        uint64_t place = number * STORED_BLOCK, left = blocks->below->size - place, start = number * content;
        size_t slot = (number - first) % BLOCKS_AT_ONCE, length = MIN(STORED_BLOCK, left);
        Section batch = { place, MIN(MIN(BLOCKS_AT_ONCE, last - number) * STORED_BLOCK, left) };
        bool is_inside = start >= section.offset && start + content <= end;
        if (slot == 0 && !blocks->below->read(blocks->below, batch, stored, error)) {
            return false;
        }
        char* target = is_inside ? out + (start - section.offset) : opened;
        if (!blocks->open(blocks, number, stored + slot * STORED_BLOCK, length, target, error)) {
            return false;
        }
        if (!is_inside) {
            uint64_t from = MAX(start, section.offset);
            memcpy(out + (from - section.offset), opened + (from - start), MIN(start + content, end) - from);
        }
    }
    return true;
}

static void close_blocks(PageSource* source) {
    PageSource* below = ((BlockSource*) source)->below;
    below->close(below);
    free(source);
}

PageSource* block_source(BlockSource* blocks, PageSource* below, size_t overhead, __typeof__(blocks->open) open) {
    size_t rest = below->size % STORED_BLOCK;
    *blocks = (BlockSource){ *below, below, overhead, open };
    blocks->source.size = below->size / STORED_BLOCK * (STORED_BLOCK - overhead) + (MAX(rest, overhead) - overhead);
    blocks->source.read = read_blocks;
    blocks->source.piece_at = pages_all_raw;
    blocks->source.close = close_blocks;
    return &blocks->source;
}
