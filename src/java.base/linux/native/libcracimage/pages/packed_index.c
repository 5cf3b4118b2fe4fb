/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <limits.h>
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
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"

#define INHERITED_BIT (UINT32_C(1) << 31)

_Static_assert((uint64_t) GROUP_CHUNKS* PACKED_MAX_CHUNK < INHERITED_BIT, "an offset in a group leaves a bit free");

typedef struct Table {
    uint64_t start;
    ChunkEntry entries[]; /* each has the offset of its chunk's end from that start, in the place of its length */
} Table;

bool packed_is_chunk_size(uint64_t size) {
    return size >= PACKED_MIN_CHUNK && size <= PACKED_MAX_CHUNK && powerof2(size);
}

bool packed_has_magic(int fd) {
    char magic[sizeof(PACKED_MAGIC) - 1];
    return read_at(fd, magic, sizeof(magic), 0) && memcmp(magic, PACKED_MAGIC, sizeof(magic)) == 0;
}

size_t packed_chunk_length(const PackedIndex* index, uint64_t number) {
    return MIN(index->header.chunk_size, index->header.size - number * index->header.chunk_size);
}

static size_t table_size(const PackedIndex* index, uint64_t group) {
    return MIN(GROUP_CHUNKS, index->chunk_count - group * GROUP_CHUNKS) * sizeof(ChunkEntry);
}

static bool damaged(const PackedIndex* index, const char* how, Error* error) {
    return fail_as(error, ERROR_DAMAGED, "the image is damaged: %s %s", index->stored->name, how);
}

/* The memory that a part of the index takes is bounded by the size of the file. Returns NULL if it fails. */
static void* read_part(const PackedIndex* index, uint64_t offset, uint64_t length, Error* error) {
    if (offset > index->stored->size || length > index->stored->size - offset) {
        damaged(index, "is too short for its index", error);
        return NULL;
    }
    char* bytes = allocate(length);
    if (!pages_read(index->stored, (Section){ offset, length }, bytes, error)) {
        free(bytes);
        return NULL;
    }
    return bytes;
}

static bool has_checksum(const PackedIndex* index, const void* bytes, size_t length, uint64_t checksum, Error* error) {
    if (bytes == NULL) {
        return false;
    }
    if (checksum_bytes(bytes, length) != checksum) {
        return damaged(index, "has a bad index", error);
    }
    return true;
}

/* Sets where the group's chunks end. Returns NULL if it fails. */
static Table* make_table(const PackedIndex* index, uint64_t group, const ChunkEntry* entries, uint64_t start,
                         uint64_t* end, Error* error) {
    Table* table = allocate(sizeof(Table) + table_size(index, group));
    uint32_t offset = 0;
    for (size_t i = 0; i < table_size(index, group) / sizeof(ChunkEntry); i++) {
        bool is_inherited = entries[i].stored == CHUNK_INHERITED && index->facts.parent_name != NULL;
        if (!is_inherited && entries[i].stored > packed_chunk_length(index, group * GROUP_CHUNKS + i)) {
            damaged(index, "has a chunk that is too long", error);
            free(table);
            return NULL;
        }
        offset += is_inherited ? 0 : entries[i].stored;
        table->entries[i] = (ChunkEntry){ entries[i].checksum, offset | (is_inherited ? INHERITED_BIT : 0) };
    }
    table->start = start;
    *end = start + offset;
    return table;
}

static bool ends_at(const PackedIndex* index, uint64_t end, uint64_t expected, Error* error) {
    if (end != expected) {
        return damaged(index, "does not have the length of its chunks", error);
    }
    return true;
}

/* Version 1 has one table, at the end of the file. */
static bool read_whole_index(PackedIndex* index, Error* error) {
    uint64_t length = index->chunk_count * sizeof(ChunkEntry), end = sizeof(PackedHeader);
    OWNED ChunkEntry* entries = read_part(index, index->stored->size - length, length, error);
    if (!has_checksum(index, entries, length, index->header.index_checksum, error)) {
        return false;
    }
    index->tables = allocate(index->group_count * sizeof(*index->tables));
    for (uint64_t group = 0; group < index->group_count; group++) {
        index->tables[group] = make_table(index, group, entries + group * GROUP_CHUNKS, end, &end, error);
        if (index->tables[group] == NULL) {
            return false;
        }
    }
    index->facts.end = index->stored->size;
    return ends_at(index, end, index->stored->size - length, error);
}

static uint64_t group_start(const PackedIndex* index, uint64_t group) {
    return group == 0 ? index->first_group : index->directory[group - 1].offset + table_size(index, group - 1);
}

static bool read_directory(PackedIndex* index, Error* error) {
    OWNED ParentRecord* record = read_part(index, sizeof(PackedHeader), sizeof(ParentRecord), error);
    if (record == NULL) {
        return false;
    }
    size_t name_length = MIN(record->name_length, PATH_MAX), directory_size = index->group_count * sizeof(GroupEntry);
    size_t length = sizeof(*record) + name_length + directory_size;
    OWNED char* bytes = read_part(index, sizeof(PackedHeader), length, error);
    if (!has_checksum(index, bytes, length, index->header.index_checksum, error)) {
        return false;
    }
    index->facts.parent_identity = record->identity;
    if (name_length > 0) {
        index->facts.parent_name = format_text("%.*s", (int) name_length, bytes + sizeof(*record));
    }
    index->directory = memcpy(allocate(directory_size), bytes + length - directory_size, directory_size);
    index->tables = allocate(index->group_count * sizeof(*index->tables));
    index->first_group = sizeof(PackedHeader) + length;
    index->facts.allows_trailer = true;
    index->facts.end = group_start(index, index->group_count);
    if (index->facts.end > index->stored->size) {
        return damaged(index, "is too short for its index", error);
    }
    return true;
}

bool packed_index_open(PackedIndex* index, PageSource* stored, Error* error) {
    *index = (PackedIndex){ .stored = stored };
    PackedHeader* header = &index->header;
    if (stored->size >= sizeof(*header)
        && !stored->read(stored, (Section){ 0, sizeof(*header) }, (char*) header, error)) {
        return false;
    }
    if (memcmp(header->magic, PACKED_MAGIC, sizeof(header->magic)) != 0
        || header->checksum != packed_header_checksum(header)) {
        return damaged(index, "has a bad header", error);
    }
    if (header->version < 1 || header->version > PACKED_VERSION) {
        return fail(error,
                    "%s has format version %" PRIu32 ", and this JDK reads up to version %d; use the JDK that wrote it",
                    stored->name, header->version, PACKED_VERSION);
    }
    if (header->codec == CODEC_NONE || header->codec >= CODEC_COUNT || !packed_is_chunk_size(header->chunk_size)) {
        return damaged(index, "has an impossible compression or chunk size", error);
    }
    index->chunk_count = packed_chunk_count(header->size, header->chunk_size);
    index->group_count = howmany(index->chunk_count, GROUP_CHUNKS);
    index->facts.identity = header->checksum;
    if (index->chunk_count > stored->size / sizeof(ChunkEntry)) {
        return damaged(index, "is too short for its index", error);
    }
    if (header->version == 1) {
        return read_whole_index(index, error);
    }
    return read_directory(index, error);
}

void packed_index_close(PackedIndex* index) {
    for (uint64_t group = 0; index->tables != NULL && group < index->group_count; group++) {
        free(index->tables[group]);
    }
    free(index->tables);
    free(index->directory);
    free(index->facts.parent_name);
    index->stored->close(index->stored);
}

static const Table* load_table(const PackedIndex* index, uint64_t group, Error* error) {
    const GroupEntry* place = &index->directory[group];
    OWNED ChunkEntry* entries = read_part(index, place->offset, table_size(index, group), error);
    if (!has_checksum(index, entries, table_size(index, group), place->checksum, error)) {
        return NULL;
    }
    uint64_t end;
    Table* table = make_table(index, group, entries, group_start(index, group), &end, error);
    if (table == NULL || !ends_at(index, table->start <= end ? end : UINT64_MAX, place->offset, error)) {
        free(table);
        return NULL;
    }
    /* Another thread may have been quicker. */
    if (!atomic_compare_exchange_strong(&index->tables[group], &(Table*){ NULL }, table)) {
        free(table);
    }
    return index->tables[group];
}

bool packed_index_find(const PackedIndex* index, uint64_t number, Chunk* chunk, Error* error) {
    const Table* table = index->tables[number / GROUP_CHUNKS];
    if (table == NULL) {
        table = load_table(index, number / GROUP_CHUNKS, error);
    }
    if (table == NULL) {
        return false;
    }
    const ChunkEntry* entry = &table->entries[number % GROUP_CHUNKS];
    uint32_t start = entry > table->entries ? entry[-1].stored & ~INHERITED_BIT : 0;
    *chunk = (Chunk){ table->start + start, entry->checksum, (entry->stored & ~INHERITED_BIT) - start,
                      entry->stored >= INHERITED_BIT };
    return true;
}
