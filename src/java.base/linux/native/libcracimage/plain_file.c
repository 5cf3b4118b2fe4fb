/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "page_stream.h"
#include "problem.h"

static bool read_plain(const PageSource* source, Section section, char* out) {
    return read_at(source->fd, out, section.length, section.offset) || system_problem("cannot read %s", source->name);
}

static Piece plain_piece_at(const PageSource* source, uint64_t offset) {
    /* A failure, which is -1, counts as the end. */
    uint64_t data = MIN((uint64_t) lseek(source->fd, (off_t) offset, SEEK_DATA), source->size);
    if (data > offset) {
        return (Piece) { offset, data - offset, 0 };
    }
    uint64_t hole = MIN((uint64_t) lseek(source->fd, (off_t) offset, SEEK_HOLE), source->size);
    return (Piece) { offset, hole - offset, hole - offset };
}

static void close_plain(PageSource* source) {
    close(source->fd);
    free(source);
}

PageSource* plain_source(int fd, const char* name) {
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0) {
        system_problem("cannot open %s", name);
        close(fd);
        return NULL;
    }
    PageSource* source = allocate(sizeof(*source));
    *source = (PageSource) { .name = name, .size = (uint64_t) status.st_size, .unit = PAGE_BYTES, .fd = fd, .channel = -1,
                             .read = read_plain, .piece_at = plain_piece_at, .close = close_plain };
    return source;
}

typedef struct {
    PageSink sink;
    int fd;
    const char* name;
} PlainSink;

static bool write_plain(PageSink* sink, Section batch, const char* bytes) {
    const PlainSink* plain = (PlainSink*) sink;
    return write_sparse_at(plain->fd, bytes, batch.length, batch.offset) || system_problem("cannot write %s", plain->name);
}

static bool finish_plain(PageSink* sink, bool complete) {
    close(((PlainSink*) sink)->fd);
    free(sink);
    return complete;
}

PageSink* plain_sink(int fd, const char* name, uint64_t size) {
    if (ftruncate(fd, (off_t) size) != 0) {
        system_problem("cannot write %s", name);
        close(fd);
        return NULL;
    }
    PlainSink* plain = allocate(sizeof(*plain));
    *plain = (PlainSink) { { write_plain, finish_plain }, fd, name };
    return &plain->sink;
}
