/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "checksum.h"
#include "file_io.h"
#include "packed_file.h"
#include "parallel.h"
#include "problem.h"
#include "progress.h"

#define MAGIC   "ThawPack"
#define VERSION 1

typedef struct {
    char magic[8];
    uint32_t version, codec;
    uint64_t chunk_size, size;
    uint64_t index_checksum;
    uint64_t checksum;      /* of the fields above */
} Header;

static uint64_t header_checksum(const Header* header) {
    return checksum_bytes(header, offsetof(Header, checksum));
}

static uint64_t chunk_count(uint64_t size, uint64_t chunk_size) {
    return size / chunk_size + (size % chunk_size != 0);
}

/* Measured in doc/performance.md: LZ4 is chosen for speed, and zstd for size. */
uint32_t packed_default_chunk_size(Codec codec) {
    return codec == CODEC_LZ4 ? 4 << 10 : 64 << 10;
}

bool packed_is_chunk_size(uint64_t size) {
    return size >= PACKED_MIN_CHUNK && size <= PACKED_MAX_CHUNK && powerof2(size);
}

size_t packed_length(const PackedFile* file, uint64_t first, uint64_t count) {
    return MIN(count * file->chunk_size, file->size - first * file->chunk_size);
}

typedef struct {
    PackedFile file;
    int from;
    pthread_mutex_t lock;
    pthread_cond_t turn_changed;
    size_t turn;            /* the batch that is appended next */
    uint64_t end;
} Packing;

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

static bool pack_batch(size_t batch, void* context) {
    Packing* packing = context;
    PackedFile* file = &packing->file;
    uint64_t start = batch * (uint64_t) PACKED_MAX_CHUNK;
    size_t length = MIN(PACKED_MAX_CHUNK, file->size - start), stored = 0;
    char in[PACKED_MAX_CHUNK], out[PACKED_MAX_CHUNK];

    bool ok = read_at(packing->from, in, length, start) || system_problem("cannot read the pages");
    for (size_t done = 0; ok && done < length; done += file->chunk_size) {
        uint64_t chunk = (start + done) / file->chunk_size;
        file->index[chunk] = pack_chunk(file->codec, in + done, packed_length(file, chunk, 1), out + stored);
        stored += file->index[chunk].stored;
    }
    uint64_t offset = reserve(packing, batch, stored);
    progress_advance(length);
    return ok && (write_at(file->fd, out, stored, offset) || system_problem("cannot write the packed pages"));
}

bool packed_write(int from, int to, Codec codec, uint32_t chunk_size) {
    struct stat status;
    if (fstat(from, &status) != 0) {
        return system_problem("cannot read the pages");
    }
    uint64_t size = (uint64_t) status.st_size;
    size_t index_size = chunk_count(size, chunk_size) * sizeof(ChunkEntry);
    Packing packing = {
        .file = { .fd = to, .codec = codec, .chunk_size = chunk_size, .size = size, .index = allocate(index_size) },
        .from = from, .lock = PTHREAD_MUTEX_INITIALIZER, .turn_changed = PTHREAD_COND_INITIALIZER,
        .end = sizeof(Header),
    };
    bool ok = parallel_run(chunk_count(size, PACKED_MAX_CHUNK), pack_batch, &packing);
    if (ok) {
        Header header = { .version = VERSION, .codec = codec, .chunk_size = chunk_size, .size = size,
                          .index_checksum = checksum_bytes(packing.file.index, index_size) };
        memcpy(header.magic, MAGIC, sizeof(header.magic));
        header.checksum = header_checksum(&header);
        ok = (write_at(to, packing.file.index, index_size, packing.end) && write_at(to, &header, sizeof(header), 0))
          || system_problem("cannot write the packed pages");
    }
    free(packing.file.index);
    return ok;
}

static bool damaged(const PackedFile* file, const char* how) {
    return problem("the image is damaged: %s %s", file->name, how);
}

static bool read_header(PackedFile* file, Header* header) {
    if (!read_at(file->fd, header, sizeof(*header), 0) || memcmp(header->magic, MAGIC, sizeof(header->magic)) != 0
            || header->checksum != header_checksum(header)) {
        return damaged(file, "has a bad header");
    }
    if (header->version != VERSION) {
        return problem("%s has format version %" PRIu32 ", and this JDK reads version %d; use the JDK that wrote it",
                       file->name, header->version, VERSION);
    }
    if (header->codec == CODEC_NONE || header->codec >= CODEC_COUNT || !packed_is_chunk_size(header->chunk_size)) {
        return damaged(file, "has an impossible compression or chunk size");
    }
    file->codec = (Codec) header->codec;
    file->chunk_size = (uint32_t) header->chunk_size;
    file->size = header->size;
    file->count = chunk_count(header->size, header->chunk_size);
    return true;
}

bool packed_open(PackedFile* file, int fd, const char* name) {
    *file = (PackedFile) { .fd = fd, .name = name };
    Header header;
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0) {
        return system_problem("cannot open %s", name);
    }
    if (!read_header(file, &header)) {
        return false;
    }
    /* So the memory that the index takes is bounded by the size of the file. */
    size_t index_size = file->count * sizeof(ChunkEntry);
    if (sizeof(header) + index_size > (uint64_t) status.st_size) {
        return damaged(file, "is too short for its index");
    }
    uint64_t index_offset = (uint64_t) status.st_size - index_size;
    file->index = allocate(index_size);
    if (!read_at(fd, file->index, index_size, index_offset)
            || checksum_bytes(file->index, index_size) != header.index_checksum) {
        return damaged(file, "has a bad index");
    }

    file->offsets = allocate((file->count + 1) * sizeof(*file->offsets));
    file->offsets[0] = sizeof(header);
    for (uint64_t i = 0; i < file->count; i++) {
        if (file->index[i].stored > packed_length(file, i, 1)) {
            return damaged(file, "has a chunk that is too long");
        }
        file->offsets[i + 1] = file->offsets[i] + file->index[i].stored;
    }
    return file->offsets[file->count] == index_offset || damaged(file, "does not have the length of its chunks");
}

void packed_close(PackedFile* file) {
    if (file->fd >= 0) {
        close(file->fd);
    }
    free(file->index);
    free(file->offsets);
}

static bool unpack_chunk(const PackedFile* file, uint64_t chunk, const char* in, char* out) {
    ChunkEntry entry = file->index[chunk];
    size_t length = packed_length(file, chunk, 1);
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
    return codec_decompress(file->codec, in, entry.stored, out, length);
}

bool packed_read(const PackedFile* file, uint64_t first, uint64_t count, char* out) {
    char in[PACKED_MAX_CHUNK];
    uint64_t start = file->offsets[first];
    if (!read_at(file->fd, in, file->offsets[first + count] - start, start)) {
        return system_problem("cannot read %s", file->name);
    }
    for (uint64_t chunk = first; chunk < first + count; chunk++, out += file->chunk_size) {
        if (!unpack_chunk(file, chunk, in + (file->offsets[chunk] - start), out)) {
            return problem("the image is damaged: %s has a bad chunk, number %" PRIu64, file->name, chunk);
        }
    }
    return true;
}
