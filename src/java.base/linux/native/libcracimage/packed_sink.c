/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "packed_format.h"
#include "page_stream.h"
#include "problem.h"

typedef struct {
    PageSink sink;
    int fd;
    PackedHeader header;
    ChunkEntry* index;
    pthread_mutex_t lock;
    pthread_cond_t turn_changed;
    size_t turn;            /* the batch that is appended next */
    uint64_t end;
} Packing;

/* Measured in doc/performance.md: LZ4 is chosen for speed, and zstd for size. */
uint32_t packed_default_chunk_size(Codec codec) {
    return codec == CODEC_LZ4 ? 4 << 10 : 64 << 10;
}

static ChunkEntry pack_chunk(Codec codec, const char* in, size_t length, char* out) {
    if (is_zero(in, length)) {
        return (ChunkEntry) { 0, 0 };
    }
    /* A chunk that shrinks by less than an eighth is not worth decompressing. */
    size_t stored = codec_compress(codec, in, length, out, length - 1 - length / 8);
    if (stored == 0) {
        stored = length;
        memcpy(out, in, length);
    }
    return (ChunkEntry) { checksum_bytes(out, stored), (uint32_t) stored };
}

/* Batches are compressed side by side, and take their places in order. */
static uint64_t reserve(Packing* packing, size_t batch, size_t length) {
    pthread_mutex_lock(&packing->lock);
    while (packing->turn != batch) {
        pthread_cond_wait(&packing->turn_changed, &packing->lock);
    }
    uint64_t offset = packing->end;
    packing->end += length;
    packing->turn++;
    pthread_cond_broadcast(&packing->turn_changed);
    pthread_mutex_unlock(&packing->lock);
    return offset;
}

static bool pack_batch(PageSink* sink, Section batch, const char* bytes) {
    Packing* packing = (Packing*) sink;
    uint64_t chunk_size = packing->header.chunk_size;
    char out[PAGES_BATCH];
    size_t stored = 0;
    for (size_t done = 0; done < batch.length; done += chunk_size) {
        ChunkEntry entry = pack_chunk((Codec) packing->header.codec, bytes + done, MIN(chunk_size, batch.length - done), out + stored);
        packing->index[(batch.offset + done) / chunk_size] = entry;
        stored += entry.stored;
    }
    return write_at(packing->fd, out, stored, reserve(packing, batch.offset / PAGES_BATCH, stored))
        || system_problem("cannot write the packed pages");
}

static bool write_index_and_header(Packing* packing) {
    PackedHeader* header = &packing->header;
    size_t index_size = packed_chunk_count(header->size, header->chunk_size) * sizeof(ChunkEntry);
    memcpy(header->magic, PACKED_MAGIC, sizeof(header->magic));
    header->index_checksum = checksum_bytes(packing->index, index_size);
    header->checksum = packed_header_checksum(header);
    return (write_at(packing->fd, packing->index, index_size, packing->end) && write_at(packing->fd, header, sizeof(*header), 0))
        || system_problem("cannot write the packed pages");
}

static bool finish_packing(PageSink* sink, bool complete) {
    Packing* packing = (Packing*) sink;
    bool ok = complete && write_index_and_header(packing);
    close(packing->fd);
    free(packing->index);
    free(packing);
    return ok;
}

PageSink* packed_sink(int fd, uint64_t size, Codec codec, uint32_t chunk_size) {
    Packing* packing = allocate(sizeof(*packing));
    *packing = (Packing) {
        .sink = { pack_batch, finish_packing }, .fd = fd,
        .header = { .version = PACKED_VERSION, .codec = codec, .chunk_size = chunk_size, .size = size },
        .index = allocate(packed_chunk_count(size, chunk_size) * sizeof(ChunkEntry)),
        .lock = PTHREAD_MUTEX_INITIALIZER, .turn_changed = PTHREAD_COND_INITIALIZER, .end = sizeof(PackedHeader),
    };
    return &packing->sink;
}
