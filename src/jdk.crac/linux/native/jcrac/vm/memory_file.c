/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pages/packed_file.h"
#include "pages/page_stream.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "vm/memory_file.h"

typedef struct {
    PageSource source;
    const PageSource* parent;
} MemoryFile;

static bool fill_holes(const MemoryFile* file, Section chunk, char* out, Error* error) {
    char old[PACKED_MAX_CHUNK];
    bool has_old = false;
    for (uint64_t done = 0; done < chunk.length; done += PAGE_BYTES) {
        Section page = { chunk.offset + done, MIN(PAGE_BYTES, chunk.length - done) };
        if (!has_data(file->source.fd, page)) {
            if (!has_old && !file->parent->read(file->parent, chunk, old, error)) {
                return false;
            }
            has_old = true;
            memcpy(out + done, old + done, page.length);
        }
    }
    return true;
}

/* Reading a hole would fill the page cache with zeros. */
static bool read_memory(const PageSource* source, Section section, char* out, Error* error) {
    const MemoryFile* file = (const MemoryFile*) source;
    if (!has_data(source->fd, section)) {
        memset(out, 0, section.length);
        return true;
    }
    if (!read_at(source->fd, out, section.length, section.offset)) {
        return fail_system(error, "cannot read %s", source->name);
    }
    for (uint64_t done = 0; file->parent != NULL && done < section.length; done += source->unit) {
        Section chunk = { section.offset + done, MIN(source->unit, section.length - done) };
        if (has_data(source->fd, chunk) && !fill_holes(file, chunk, out + done, error)) {
            return false;
        }
    }
    return true;
}

/* Where holes are not exact, zeros would silently take the place of the parent's pages. */
static bool check_holes(int fd, const struct stat* status, const PageSource* parent, Error* error) {
    bool shows_holes = lseek(fd, 0, SEEK_HOLE) < status->st_size;
    bool is_sparse = status->st_blocks * 512 < status->st_size;
    if ((uint64_t) status->st_size != parent->size) {
        return fail(error, "it has %" PRIu64 " bytes, and the memory of its parent %s has %" PRIu64,
                    (uint64_t) status->st_size, parent->name, parent->size);
    }
    if ((uint64_t) status->st_blksize > PAGE_BYTES || (is_sparse && !shows_holes)) {
        return fail(error, "its file system does not tell holes by the page; write the snapshot to ext4, XFS or tmpfs");
    }
    if (!is_sparse) {
        /* Space that fallocate has reserved shows as a hole only until it is read. */
        return fail(error,
                    "the snapshot has no holes, which in a diff mark the unchanged pages. If a copy or fallocate "
                    "has filled them, it is unusable. If it is a whole memory, pack it without --parent");
    }
    return true;
}

PageSource* memory_file_open(const char* path, const PageSource* parent, Error* error) {
    struct stat status;
    SCOPED_FD fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &status) != 0) {
        fail_system(error, "cannot open it");
        return NULL;
    }
    if (!S_ISREG(status.st_mode)) {
        fail(error, "it is not a regular file");
        return NULL;
    }
    if (packed_has_magic(fd)) {
        fail(error, "it is packed already");
        return NULL;
    }
    if (parent != NULL && !check_holes(fd, &status, parent, error)) {
        return NULL;
    }
    MemoryFile* file = allocate(sizeof(*file));
    *file = (MemoryFile){ { .name = copy_text(path),
                            .size = (uint64_t) status.st_size,
                            .unit = parent != NULL ? parent->unit : PAGE_BYTES,
                            .fd = take_descriptor(&fd),
                            .read = read_memory },
                          parent };
    return &file->source;
}
