/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "memory_file.h"

typedef struct {
    PageSource source;
    const PageSource* parent;
} MemoryFile;

static bool fill_holes(const MemoryFile* file, Section chunk, char* out) {
    char old[PACKED_MAX_CHUNK];
    bool has_old = false;
    for (uint64_t done = 0; done < chunk.length; done += PAGE_BYTES) {
        Section page = { chunk.offset + done, MIN(PAGE_BYTES, chunk.length - done) };
        if (!has_data(file->source.fd, page)) {
            if (!has_old && !(has_old = file->parent->read(file->parent, chunk, old))) {
                return false;
            }
            memcpy(out + done, old + done, page.length);
        }
    }
    return true;
}

/* Reading a hole would fill the page cache with zeros. */
static bool read_memory(const PageSource* source, Section section, char* out) {
    const MemoryFile* file = (const MemoryFile*) source;
    if (!has_data(source->fd, section)) {
        memset(out, 0, section.length);
        return true;
    }
    bool ok = read_at(source->fd, out, section.length, section.offset) || system_problem("cannot read %s", source->name);
    for (uint64_t done = 0; ok && file->parent != NULL && done < section.length; done += source->unit) {
        Section chunk = { section.offset + done, MIN(source->unit, section.length - done) };
        ok = !has_data(source->fd, chunk) || fill_holes(file, chunk, out + done);
    }
    return ok;
}

/* Where holes are not exact, zeros would silently take the place of the parent's pages. */
static bool check_holes(int fd, const struct stat* status, const PageSource* parent) {
    bool shows_holes = lseek(fd, 0, SEEK_HOLE) < status->st_size;
    bool is_sparse = status->st_blocks * 512 < status->st_size;
    if ((uint64_t) status->st_size != parent->size) {
        return problem("it has %" PRIu64 " bytes, and the memory of its parent %s has %" PRIu64,
                       (uint64_t) status->st_size, parent->name, parent->size);
    } else if ((uint64_t) status->st_blksize > PAGE_BYTES || (is_sparse && !shows_holes)) {
        return problem("its file system does not tell holes by the page; write the snapshot to ext4, XFS or tmpfs");
    } else if (!is_sparse) {
        /* Space that fallocate has reserved shows as a hole only until it is read. */
        return problem("the snapshot has no holes, which in a diff mark the unchanged pages. If a copy or fallocate "
                       "has filled them, it is unusable. If it is a whole memory, pack it without --parent");
    }
    return true;
}

PageSource* memory_file_open(const char* path, const PageSource* parent) {
    struct stat status;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    bool ok = (fd >= 0 && fstat(fd, &status) == 0) || system_problem("cannot open it");
    if (!ok || !(S_ISREG(status.st_mode) || problem("it is not a regular file"))
            || !(!packed_has_magic(fd) || problem("it is packed already")) || (parent != NULL && !check_holes(fd, &status, parent))) {
        return NULL;
    }
    MemoryFile* file = allocate(sizeof(*file));
    *file = (MemoryFile) { { .name = path, .size = (uint64_t) status.st_size, .unit = parent != NULL ? parent->unit : PAGE_BYTES,
                             .fd = fd, .channel = -1, .read = read_memory }, parent };
    return &file->source;
}
