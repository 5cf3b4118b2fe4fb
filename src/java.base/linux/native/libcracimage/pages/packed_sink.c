/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "pages/checksum.h"
#include "pages/codec.h"
#include "pages/packed_file.h"
#include "pages/packed_format.h"
#include "pages/page_stream.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"

_Static_assert(GROUP_CHUNKS* PACKED_MIN_CHUNK % PAGES_BATCH == 0, "a group has whole batches");

typedef struct {
    PageSink sink;
    int fd;
    PackedOptions options;
    PackedHeader header;
    uint64_t directory, first_group; /* where these start */
    pthread_mutex_t lock;
    pthread_cond_t turn_changed;
    size_t turn; /* the batch that is appended next */
    uint64_t end;
    ChunkEntry table[GROUP_CHUNKS]; /* of that batch's group */
} Packing;

/* Measured in doc/performance.md: LZ4 is chosen for speed, and zstd for size. */
uint32_t packed_default_chunk_size(Codec codec) {
    return codec == CODEC_LZ4 ? 4 << 10 : 64 << 10;
}

static bool cannot_write(Error* error) {
    return fail_system(error, "cannot write the packed pages");
}

static ChunkEntry pack_chunk(const PackedOptions* options, const char* in, size_t length, char* out) {
    if (is_zero(in, length)) {
        return (ChunkEntry){ 0, 0 };
    }
    size_t stored = codec_compress(options->codec, in, length, out, MIN(length - 1, length * options->raw_above / 100));
    if (stored == 0) {
        stored = length;
        memcpy(out, in, length);
    }
    return (ChunkEntry){ checksum_bytes(out, stored), (uint32_t) stored };
}

static bool append_table(Packing* packing, uint64_t group, size_t count) {
    size_t length = count * sizeof(ChunkEntry);
    GroupEntry entry = { packing->end, checksum_bytes(packing->table, length) };
    packing->end += length;
    return write_at(packing->fd, packing->table, length, entry.offset)
           && write_at(packing->fd, &entry, sizeof(entry), packing->directory + group * sizeof(entry));
}

/* Batches are compressed side by side, and take their places in order. */
static bool append(Packing* packing, Section batch, const ChunkEntry* entries, size_t count, const char* bytes,
                   size_t length, Error* error) {
    uint64_t chunk = batch.offset / packing->header.chunk_size;
    size_t filled = chunk % GROUP_CHUNKS + count;
    pthread_mutex_lock(&packing->lock);
    while (packing->turn != batch.offset / PAGES_BATCH) {
        pthread_cond_wait(&packing->turn_changed, &packing->lock);
    }
    uint64_t offset = packing->end;
    packing->end += length;
    memcpy(packing->table + filled - count, entries, count * sizeof(*entries));
    bool ends_group = filled == GROUP_CHUNKS || batch.offset + batch.length == packing->header.size;
    bool ok = true;
    if (ends_group && !append_table(packing, chunk / GROUP_CHUNKS, filled)) {
        ok = cannot_write(error);
    }
    packing->turn++;
    pthread_cond_broadcast(&packing->turn_changed);
    pthread_mutex_unlock(&packing->lock);
    if (!ok) {
        return false;
    }
    if (!write_at(packing->fd, bytes, length, offset)) {
        return cannot_write(error);
    }
    return true;
}

static bool pack_batch(PageSink* sink, Section batch, const char* bytes, Error* error) {
    Packing* packing = (Packing*) sink;
    const PackedOptions* options = &packing->options;
    bool is_unchanged = options->parent != NULL && !has_data(options->changes, batch);
    ChunkEntry entries[PAGES_BATCH / PACKED_MIN_CHUNK];
    char out[PAGES_BATCH];
    size_t count = 0, stored = 0;
    for (size_t done = 0; done < batch.length; done += options->chunk_size, count++) {
        Section chunk = { batch.offset + done, MIN(options->chunk_size, batch.length - done) };
        if (is_unchanged || (options->parent != NULL && !has_data(options->changes, chunk))) {
            entries[count] = (ChunkEntry){ 0, CHUNK_INHERITED };
        } else {
            entries[count] = pack_chunk(options, bytes + done, chunk.length, out + stored);
            stored += entries[count].stored;
        }
    }
    return append(packing, batch, entries, count, out, stored, error);
}

static bool write_head(Packing* packing, Error* error) {
    const PackedOptions* options = &packing->options;
    PackedHeader* header = &packing->header;
    ParentRecord parent = { options->parent != NULL ? packed_facts(options->parent)->identity : 0,
                            packing->directory - sizeof(*header) - sizeof(parent) };
    memcpy(header->magic, PACKED_MAGIC, sizeof(header->magic));
    if (!write_at(packing->fd, &parent, sizeof(parent), sizeof(*header))
        || !write_at(packing->fd, options->parent_name, parent.name_length, sizeof(*header) + sizeof(parent))) {
        return cannot_write(error);
    }
    if (!checksum_file(packing->fd, sizeof(*header), packing->first_group - sizeof(*header), &header->index_checksum)) {
        return cannot_write(error);
    }
    header->checksum = packed_header_checksum(header);
    if (!write_at(packing->fd, header, sizeof(*header), 0)) {
        return cannot_write(error);
    }
    return true;
}

static bool finish_packing(PageSink* sink, bool complete, Error* error) {
    OWNED Packing* packing = (Packing*) sink;
    SCOPED_FD fd = packing->fd;
    if (!complete) {
        return false;
    }
    return write_head(packing, error);
}

PageSink* packed_sink(int fd, uint64_t size, const PackedOptions* options) {
    uint64_t directory =
        sizeof(PackedHeader) + sizeof(ParentRecord) + (options->parent != NULL ? strlen(options->parent_name) : 0);
    uint64_t first_group =
        directory + howmany(packed_chunk_count(size, options->chunk_size), GROUP_CHUNKS) * sizeof(GroupEntry);
    Packing* packing = allocate(sizeof(*packing));
    *packing = (Packing){
        .sink = { pack_batch, finish_packing },
        .fd = fd,
        .options = *options,
        .header = { .version = PACKED_VERSION,
                    .codec = options->codec,
                    .chunk_size = options->chunk_size,
                    .size = size },
        .directory = directory,
        .first_group = first_group,
        .end = first_group,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .turn_changed = PTHREAD_COND_INITIALIZER,
    };
    return &packing->sink;
}
