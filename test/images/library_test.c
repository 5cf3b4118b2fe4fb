/* SPDX-License-Identifier: GPL-2.0-only */

/* Seeded properties of the packed format. The argument is the seed. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "pages/packed_file.h"
#include "pages/unpacker.h"
#include "util/allocation.h"
#include "util/file_io.h"

#define CASES       40
#define MUTATIONS   25
#define MANY_GROUPS (8 << 20)

#define CHECK(condition) \
    do { \
        if (!(condition)) { \
            printf("line %d: %s (%s)\n", __LINE__, #condition, error_text(&error)); \
            exit(1); \
        } \
    } while (0)

static Error error;

static size_t below(size_t limit) {
    return (size_t) random() % limit;
}

/* Runs of zeros, of text and of noise, which end anywhere. */
static void invent(char* data, size_t size) {
    for (size_t i = 0; i < size;) {
        size_t kind = below(3);
        for (size_t end = i + 1 + below(100000); i < MIN(end, size); i++) {
            data[i] = (char) (kind == 0 ? 0 : kind == 1 ? 'a' + i % 7 : below(256));
        }
    }
}

/* Whether the file can be read. If it can, it must have the data. */
static bool reads_back(int fd, const char* data, size_t size) {
    static char out[PAGES_BATCH];
    PageSource* source = packed_source(plain_source(dup(fd), "the file", &error), &error);
    bool ok = source != NULL;
    CHECK(!ok || source->size == size);
    for (uint64_t offset = 0, length; ok && offset < size; offset += length) {
        length = (1 + below(PAGES_BATCH / source->unit)) * source->unit;
        length = MIN(length, size - offset);
        ok = source->read(source, (Section){ offset, length }, out, &error);
        CHECK(!ok || memcmp(out, data + offset, length) == 0);
    }
    if (source != NULL) {
        source->close(source);
    }
    return ok;
}

static void check_pieces(const PageSource* source, const char* data) {
    for (uint64_t offset = 0; offset < source->size;) {
        Piece piece = source->piece_at(source, offset);
        CHECK(piece.offset == offset && piece.length > 0
              && (piece.stored == 0) == is_zero(data + offset, piece.length));
        offset += piece.length;
    }
}

/* Copies a file's pages, and checks what its source says about zeros. */
static void copy(PageSource* source, PageSink* sink, const char* data) {
    CHECK(source != NULL && sink != NULL && pages_copy(source, sink, &error));
    check_pieces(source, data);
    source->close(source);
}

static void flip(int fd, size_t offset, int bit) {
    char byte;
    CHECK(read_at(fd, &byte, 1, offset));
    byte ^= (char) (1 << bit);
    CHECK(write_at(fd, &byte, 1, offset));
}

static void try_case(size_t size) {
    char* data = allocate(size);
    invent(data, size);
    int plain = memfd_create("plain", 0), packed = memfd_create("packed", 0);
    CHECK(ftruncate(plain, (off_t) size) == 0 && write_sparse_at(plain, data, size, 0));
    PackedOptions options = { .codec = below(2) ? CODEC_LZ4 : CODEC_ZSTD,
                              .chunk_size = PACKED_MIN_CHUNK << (size > MANY_GROUPS ? 0 : below(7)),
                              .raw_above = (uint32_t) below(101) };
    copy(plain_source(dup(plain), "plain", &error), packed_sink(dup(packed), size, &options), data);
    CHECK(reads_back(packed, data, size));

    char* unpacked = allocate(size);
    CHECK(ftruncate(plain, 0) == 0);
    copy(packed_source(plain_source(dup(packed), "packed", &error), &error),
         plain_sink(dup(plain), "plain", size, &error), data);
    CHECK(read_at(plain, unpacked, size, 0) && memcmp(unpacked, data, size) == 0);
    free(unpacked);

    size_t length = (size_t) lseek(packed, 0, SEEK_END);
    CHECK(length <= 128 + size + 12 * howmany(size, PACKED_MIN_CHUNK));
    for (int i = 0; i < MUTATIONS; i++) {
        /* The header and the index are a small part, and get their share. */
        size_t offsets[] = { below(MIN(length, 100)), length - 1 - below(MIN(length, 100)), below(length) };
        int bit = (int) below(8);
        flip(packed, offsets[i % 3], bit);
        CHECK(!reads_back(packed, data, size));
        flip(packed, offsets[i % 3], bit);
    }
    CHECK(ftruncate(packed, (off_t) below(length)) == 0 && !reads_back(packed, data, size));
    close(plain);
    close(packed);
    free(data);
}

/* It maps its target for a while, which must hit no other memory. */
static void try_unpacker(void) {
    const size_t size = 3 * HUGE_PAGE_BYTES;
    char *data = allocate(size), *unpacked = allocate(size), line[512];
    memset(data, 1, size);
    int plain = memfd_create("source", 0), target = memfd_create("unpacked", 0);
    Unpacker unpacker;
    CHECK(write_at(plain, data, size, 0));
    CHECK(unpacker_open(&unpacker, plain_source(plain, "plain", &error), target, &error));
    CHECK(unpacker_fill_parallel(&unpacker, &(Section){ 0, size }, 1, &error));
    CHECK(read_at(target, unpacked, size, 0) && memcmp(unpacked, data, size) == 0);
    FILE* maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof(line), maps) != NULL) {
        CHECK(strstr(line, "memfd:unpacked") == NULL);
    }
    fclose(maps);
    Unpacker_cleanup(&unpacker);
    close(target);
    free(unpacked);
    free(data);
}

int main(int argc, char** argv) {
    CHECK(argc == 2);
    srandom((unsigned) atoi(argv[1]));
    for (size_t i = 0; i < CASES; i++) {
        try_case(i < 4 ? i * PAGE_BYTES : i == 4 ? MANY_GROUPS + below(1 << 20) : below(1 << 20));
    }
    try_unpacker();
    printf("%d cases\n", CASES);
    return 0;
}
