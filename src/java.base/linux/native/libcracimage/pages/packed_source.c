/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "pages/checksum.h"
#include "pages/codec.h"
#include "pages/packed_file.h"
#include "pages/packed_format.h"
#include "pages/packed_index.h"
#include "pages/page_stream.h"
#include "util/allocation.h"
#include "util/error.h"
#include "util/file_io.h"

_Static_assert(PAGES_BATCH % PACKED_MAX_CHUNK == 0, "a batch has whole chunks");

/* The kernel cuts a longer request short. */
#define READ_AHEAD (128 << 10)

typedef struct PackedFile {
    PageSource source; /* its unit is the size of a chunk */
    PackedIndex index;
    struct PackedFile* parent;
} PackedFile;

/* The layer that stores a chunk, or NULL with an error. */
static const PackedFile* find_chunk(const PackedFile* file, uint64_t number, Chunk* chunk, Error* error) {
    while (packed_index_find(&file->index, number, chunk, error)) {
        if (!chunk->is_inherited) {
            return file;
        }
        if (file->parent == NULL) {
            fail(error, "%s is a layer, and needs its parent %s", file->source.name, file->index.facts.parent_name);
            break;
        }
        file = file->parent;
    }
    return NULL;
}

static bool unpack_chunk(const PackedFile* file, const Chunk* chunk, const char* in, char* out, size_t length) {
    if (chunk->stored == 0) {
        memset(out, 0, length);
        return true;
    }
    if (checksum_bytes(in, chunk->stored) != chunk->checksum) {
        return false;
    }
    if (chunk->stored == length) {
        memcpy(out, in, length);
        return true;
    }
    return codec_decompress(file->source.codec, in, chunk->stored, out, length);
}

/* The chunks lie back to back. */
static bool read_run(const PackedFile* file, uint64_t first, const Chunk* chunks, size_t count, char* out,
                     Error* error) {
    char in[PAGES_BATCH];
    Section stored = { chunks->offset, chunks[count - 1].offset + chunks[count - 1].stored - chunks->offset };
    if (!pages_read(file->index.stored, stored, in, error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++, out += file->source.unit) {
        if (!unpack_chunk(file, &chunks[i], in + (chunks[i].offset - stored.offset), out,
                          packed_chunk_length(&file->index, first + i))) {
            return fail_as(error, ERROR_DAMAGED, "the image is damaged: %s has a bad chunk, number %" PRIu64,
                           file->source.name, first + i);
        }
    }
    return true;
}

static bool read_chunks(const PageSource* source, Section section, char* out, Error* error) {
    uint64_t first = section.offset / source->unit;
    size_t count = packed_chunk_count(section.length, source->unit);
    Chunk chunks[PAGES_BATCH / PACKED_MIN_CHUNK];
    const PackedFile* owners[COUNT(chunks)];
    for (size_t i = 0; i < count; i++) {
        owners[i] = find_chunk((const PackedFile*) source, first + i, &chunks[i], error);
        if (owners[i] == NULL) {
            return false;
        }
    }
    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && owners[end] == owners[start]
               && chunks[end].offset == chunks[end - 1].offset + chunks[end - 1].stored) {
            end++;
        }
        if (!read_run(owners[start], first + start, chunks + start, end - start, out + start * source->unit, error)) {
            return false;
        }
    }
    return true;
}

/* A chunk that cannot be found counts as raw, so that it is read, and the read says why. */
static Piece chunk_at(const PageSource* source, uint64_t offset) {
    const PackedFile* file = (const PackedFile*) source;
    uint64_t number = offset / source->unit, length = packed_chunk_length(&file->index, number);
    Chunk chunk;
    return (Piece){ number * source->unit, length,
                    find_chunk(file, number, &chunk, IGNORE_ERROR) != NULL ? chunk.stored : length };
}

static void close_packed(PageSource* source) {
    PackedFile* file = (PackedFile*) source;
    if (file->parent != NULL) {
        close_packed(&file->parent->source);
    }
    packed_index_close(&file->index);
    free(file);
}

PageSource* packed_source(PageSource* stored, Error* error) {
    if (stored == NULL) {
        return NULL;
    }
    PackedFile* file = allocate(sizeof(*file));
    if (!packed_index_open(&file->index, stored, error)) {
        close_packed(&file->source);
        return NULL;
    }
    const PackedHeader* header = &file->index.header;
    file->source = (PageSource){ .name = stored->name,
                                 .size = header->size,
                                 .unit = (uint32_t) header->chunk_size,
                                 .codec = (Codec) header->codec,
                                 .fd = stored->fd,
                                 .read = read_chunks,
                                 .piece_at = chunk_at,
                                 .close = close_packed };
    return &file->source;
}

const PackedFacts* packed_facts(const PageSource* source) {
    return &((const PackedFile*) source)->index.facts;
}

void packed_set_parent(PageSource* layer, PageSource* parent) {
    ((PackedFile*) layer)->parent = (PackedFile*) parent;
}

bool packed_load_index(const PageSource* source, Error* error) {
    const PackedIndex* index = &((const PackedFile*) source)->index;
    for (uint64_t group = 0; group < index->group_count; group++) {
        if (!packed_index_find(index, group * GROUP_CHUNKS, &(Chunk){ 0 }, error)) {
            return false;
        }
    }
    return true;
}

bool packed_inherits(const PageSource* source, uint64_t offset) {
    Chunk chunk;
    return packed_index_find(&((const PackedFile*) source)->index, offset / source->unit, &chunk, IGNORE_ERROR)
           && chunk.is_inherited;
}

void packed_read_ahead(const PageSource* source, uint64_t offset) {
    Chunk chunk;
    const PackedFile* owner = find_chunk((const PackedFile*) source, offset / source->unit, &chunk, IGNORE_ERROR);
    if (owner != NULL && chunk.stored > 0) {
        posix_fadvise(owner->source.fd, (off_t) (chunk.offset - chunk.offset % READ_AHEAD), READ_AHEAD,
                      POSIX_FADV_WILLNEED);
    }
}
