/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pages/page_stream.h"
#include "util/allocation.h"
#include "util/error.h"
#include "util/file_io.h"

static bool read_plain(const PageSource* source, Section section, char* out, Error* error) {
    if (!read_at(source->fd, out, section.length, section.offset)) {
        return fail_system(error, "cannot read %s", source->name);
    }
    return true;
}

Piece pages_by_holes(const PageSource* source, uint64_t offset) {
    /* A failure, which is -1, counts as the end. */
    uint64_t data = MIN((uint64_t) lseek(source->fd, (off_t) offset, SEEK_DATA), source->size);
    if (data > offset) {
        return (Piece){ offset, data - offset, 0 };
    }
    uint64_t hole = MIN((uint64_t) lseek(source->fd, (off_t) offset, SEEK_HOLE), source->size);
    return (Piece){ offset, hole - offset, hole - offset };
}

static void close_plain(PageSource* source) {
    close(source->fd);
    free(source->name);
    free(source);
}

PageSource* plain_source(int fd, const char* name, Error* error) {
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0) {
        fail_system(error, "cannot open %s", name);
        close(fd);
        return NULL;
    }
    PageSource* source = allocate(sizeof(*source));
    *source = (PageSource){ .name = copy_text(name),
                            .size = (uint64_t) status.st_size,
                            .unit = PAGE_BYTES,
                            .fd = fd,
                            .read = read_plain,
                            .piece_at = pages_by_holes,
                            .close = close_plain };
    return source;
}

typedef struct {
    PageSink sink;
    int fd;
    const char* name;
} PlainSink;

static bool write_plain(PageSink* sink, Section batch, const char* bytes, Error* error) {
    const PlainSink* plain = (PlainSink*) sink;
    if (!write_sparse_at(plain->fd, bytes, batch.length, batch.offset)) {
        return fail_system(error, "cannot write %s", plain->name);
    }
    return true;
}

static bool finish_plain(PageSink* sink, bool complete, Error* error) {
    close(((PlainSink*) sink)->fd);
    free(sink);
    return complete;
}

PageSink* plain_sink(int fd, const char* name, uint64_t size, Error* error) {
    if (ftruncate(fd, (off_t) size) != 0) {
        fail_system(error, "cannot write %s", name);
        close(fd);
        return NULL;
    }
    PlainSink* plain = allocate(sizeof(*plain));
    *plain = (PlainSink){ { write_plain, finish_plain }, fd, name };
    return &plain->sink;
}

bool pages_copy_to_file(const PageSource* source, int fd, const char* name, Error* error) {
    PageSink* sink = plain_sink(fd, name, source->size, error);
    if (sink == NULL) {
        return false;
    }
    return pages_copy(source, sink, error);
}
