/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "packed_format.h"
#include "page_stream.h"
#include "problem.h"

_Static_assert(PAGES_BATCH % PACKED_MAX_CHUNK == 0, "a batch has whole chunks");

typedef struct {
    PageSource source;      /* its unit is the size of a chunk */
    ChunkEntry* index;
    uint64_t* offsets;      /* of each chunk in the file, and of the end of the last */
} PackedFile;

bool packed_is_chunk_size(uint64_t size) {
    return size >= PACKED_MIN_CHUNK && size <= PACKED_MAX_CHUNK && powerof2(size);
}

/* Only the last can be short. */
static size_t chunk_length(const PageSource* source, uint64_t chunk) {
    return MIN(source->unit, source->size - chunk * source->unit);
}

static bool damaged(const PageSource* source, const char* how) {
    return problem("the image is damaged: %s %s", source->name, how);
}

static bool read_header(PageSource* source, PackedHeader* header) {
    if (!read_at(source->fd, header, sizeof(*header), 0) || memcmp(header->magic, PACKED_MAGIC, sizeof(header->magic)) != 0
            || header->checksum != packed_header_checksum(header)) {
        return damaged(source, "has a bad header");
    }
    if (header->version != PACKED_VERSION) {
        return problem("%s has format version %" PRIu32 ", and this JDK reads version %d; use the JDK that wrote it",
                       source->name, header->version, PACKED_VERSION);
    }
    if (header->codec == CODEC_NONE || header->codec >= CODEC_COUNT || !packed_is_chunk_size(header->chunk_size)) {
        return damaged(source, "has an impossible compression or chunk size");
    }
    source->codec = (Codec) header->codec;
    source->unit = (uint32_t) header->chunk_size;
    source->size = header->size;
    return true;
}

static bool read_index(PackedFile* file) {
    PageSource* source = &file->source;
    PackedHeader header;
    struct stat status;
    if (source->fd < 0 || fstat(source->fd, &status) != 0) {
        return system_problem("cannot open %s", source->name);
    }
    if (!read_header(source, &header)) {
        return false;
    }

    /* So the memory that the index takes is bounded by the size of the file. */
    uint64_t count = packed_chunk_count(source->size, source->unit);
    size_t index_size = count * sizeof(ChunkEntry);
    if (sizeof(header) + index_size > (uint64_t) status.st_size) {
        return damaged(source, "is too short for its index");
    }
    uint64_t index_offset = (uint64_t) status.st_size - index_size;
    file->index = allocate(index_size);
    if (!read_at(source->fd, file->index, index_size, index_offset)
            || checksum_bytes(file->index, index_size) != header.index_checksum) {
        return damaged(source, "has a bad index");
    }

    file->offsets = allocate((count + 1) * sizeof(*file->offsets));
    file->offsets[0] = sizeof(header);
    for (uint64_t i = 0; i < count; i++) {
        if (file->index[i].stored > chunk_length(source, i)) {
            return damaged(source, "has a chunk that is too long");
        }
        file->offsets[i + 1] = file->offsets[i] + file->index[i].stored;
    }
    return file->offsets[count] == index_offset || damaged(source, "does not have the length of its chunks");
}

static bool unpack_chunk(const PackedFile* file, uint64_t chunk, const char* in, char* out) {
    ChunkEntry entry = file->index[chunk];
    size_t length = chunk_length(&file->source, chunk);
    if (entry.stored == 0) {
        memset(out, 0, length);
        return true;
    }
    if (checksum_bytes(in, entry.stored) != entry.checksum) {
        return false;
    }
    if (entry.stored == length) {
        memcpy(out, in, length);
        return true;
    }
    return codec_decompress(file->source.codec, in, entry.stored, out, length);
}

static bool read_chunks(const PageSource* source, Section section, char* out) {
    const PackedFile* file = (const PackedFile*) source;
    uint64_t first = section.offset / source->unit, end = first + packed_chunk_count(section.length, source->unit);
    uint64_t start = file->offsets[first];
    char in[PAGES_BATCH];
    if (!read_at(source->fd, in, file->offsets[end] - start, start)) {
        return system_problem("cannot read %s", source->name);
    }
    for (uint64_t chunk = first; chunk < end; chunk++, out += source->unit) {
        if (!unpack_chunk(file, chunk, in + (file->offsets[chunk] - start), out)) {
            return problem("the image is damaged: %s has a bad chunk, number %" PRIu64, source->name, chunk);
        }
    }
    return true;
}

static Piece chunk_at(const PageSource* source, uint64_t offset) {
    uint64_t chunk = offset / source->unit;
    return (Piece) { chunk * source->unit, chunk_length(source, chunk), ((const PackedFile*) source)->index[chunk].stored };
}

static void close_packed(PageSource* source) {
    PackedFile* file = (PackedFile*) source;
    close(source->fd);
    free(file->index);
    free(file->offsets);
    free(file);
}

PageSource* packed_source(int fd, const char* name) {
    PackedFile* file = allocate(sizeof(*file));
    file->source = (PageSource) { .name = name, .fd = fd, .read = read_chunks, .piece_at = chunk_at, .close = close_packed };
    if (!read_index(file)) {
        close_packed(&file->source);
        return NULL;
    }
    return &file->source;
}
