/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "carried.h"
#include "checksum.h"
#include "file_io.h"
#include "image_access.h"
#include "image_layout.h"
#include "problem.h"

#define NANOS UINT64_C(1000000000)

bool carried_is(const Carried* file, const char* kind) {
    return strcmp(file->kind, kind) == 0;
}

static char* parent_of(const char* path) {
    return dirname(format_text("%s", path));
}

static bool is_trusted(int generation, const char* path, const struct stat* entry) {
    struct stat image, parent;
    return entry->st_uid == geteuid() || entry->st_uid == 0
        || (fstat(generation, &image) == 0 && entry->st_uid == image.st_uid)
        || (stat(parent_of(path), &parent) == 0 && !(parent.st_mode & S_IWOTH))
        || problem("%s belongs to another user (%u), in the place of the JVM's temporary files; remove it, "
                   "or restore with a temporary directory that is not shared", path, entry->st_uid);
}

/* Checks each step of a path that exists. With create, it makes directories of the others. */
static bool check_way(int generation, const char* path, bool create) {
    struct stat status;
    if (strcmp(path, "/") == 0) {
        return true;
    } else if (!check_way(generation, parent_of(path), create)) {
        return false;
    } else if (lstat(path, &status) != 0) {
        if (!create) {
            return true;
        } else if ((mkdir(path, 0700) != 0 && errno != EEXIST) || lstat(path, &status) != 0) {
            return system_problem("cannot create %s", path);
        }
    }
    return is_trusted(generation, path, &status);
}

bool carried_make_directory(int generation, const char* path) {
    return check_way(generation, path, true);
}

static bool check_occupant(int generation, const Carried* file, const struct stat* status) {
    bool fits = carried_is(file, "directory") ? S_ISDIR(status->st_mode)
              : carried_is(file, "link") ? S_ISLNK(status->st_mode) : S_ISREG(status->st_mode);
    return is_trusted(generation, file->path, status)
        && (fits || problem("%s was a temporary %s of the JVM, and is something else now; remove it", file->path, file->kind));
}

static bool can_create(const char* path) {
    char* parent = parent_of(path);
    return access(parent, W_OK | X_OK) == 0 || (errno == ENOENT && can_create(parent));
}

static bool cannot_put_back(const Carried* file) {
    return system_problem("cannot put the temporary file %s back", file->path)
        || problem("%s; make its directory writable, or restore with -XX:CRaCEngineOptions=carry=false", problem_text());
}

long carried_survey(int generation, const Manifest* manifest, PathSet* absent) {
    PathSet checked = { 0 };
    long count = 0;
    for (const Carried* file = manifest->carried; file < manifest->carried + manifest->carried_count; file++) {
        struct stat status;
        const char* parent = parent_of(file->path);
        if (carried_is(file, "deleted")) {
            continue;
        } else if (path_set_find(&checked, parent) < 0 && !check_way(generation, parent, false)) {
            return -1;
        }
        path_set_add(&checked, parent, 0);
        if (lstat(file->path, &status) == 0) {
            if (!check_occupant(generation, file, &status)) {
                return -1;
            }
        } else if (can_create(file->path)) {
            path_set_add(absent, file->path, (size_t) count++);
        } else if (!carried_is(file, "directory")) {
            cannot_put_back(file);
            return -1;
        }
    }
    return count;
}

static bool is_in_memory(const char* path) {
    struct statfs status;
    return statfs(path, &status) == 0 ? status.f_type == TMPFS_MAGIC || status.f_type == RAMFS_MAGIC
                                      : errno == ENOENT && is_in_memory(parent_of(path));
}

const char* carried_first_on_disk(const Manifest* manifest, const PathSet* absent) {
    for (const Carried* file = manifest->carried; file < manifest->carried + manifest->carried_count; file++) {
        if (carried_is(file, "file") && file->size > 0 && path_set_find(absent, file->path) >= 0 && !is_in_memory(file->path)) {
            return file->path;
        }
    }
    return NULL;
}

/* Opens the part that has the content, once that is known to be whole. */
static PageSource* open_content(int generation, const Manifest* manifest, const Carried* file) {
    uint64_t checksum = 0;
    PageSource* content = image_open_part(generation, manifest, CARRIED_NAME);
    if (content == NULL) {
        return NULL;
    }
    bool is_inside = file->offset <= content->size && file->size <= content->size - file->offset;
    if ((is_inside && !pages_checksum(content, (Section) { file->offset, file->size }, &checksum))
            || !((is_inside && checksum == file->checksum)
                 || problem("the image is damaged: " CARRIED_NAME " does not have %s as it was written", file->path))) {
        content->close(content);
        return NULL;
    }
    return content;
}

static bool fill(const PageSource* content, const Carried* file, int fd) {
    struct timespec time = { (time_t) (file->modified / NANOS), (long) (file->modified % NANOS) };
    char bytes[PAGES_BATCH];
    bool ok = ftruncate(fd, (off_t) file->size) == 0;
    for (uint64_t done = 0; ok && done < file->size; done += sizeof(bytes)) {
        Section batch = { file->offset + done, MIN(sizeof(bytes), file->size - done) };
        errno = EIO;
        ok = content->read(content, batch, bytes) && write_sparse_at(fd, bytes, batch.length, done);
    }
    return ok && futimens(fd, (struct timespec[]) { time, time }) == 0;
}

static int create_beside(const char* path, char** name) {
    *name = format_text("%s/.crac-XXXXXX", parent_of(path));
    return mkostemp(*name, O_CLOEXEC);
}

/* Another copy may do the same, so the file appears whole, and replaces nothing. */
static bool create_file(const PageSource* content, const Carried* file) {
    char* name;
    int fd = create_beside(file->path, &name);
    if (fd < 0) {
        return false;
    }
    bool ok = fill(content, file, fd) && fchmod(fd, file->mode & 0777) == 0 && link(name, file->path) == 0;
    int error = errno;
    close(fd);
    unlink(name);
    errno = error;
    return ok;
}

static bool create_link(const PageSource* content, const Carried* file) {
    char target[PATH_MAX] = "";
    return file->size < sizeof(target) && content->read(content, (Section) { file->offset, file->size }, target)
        && symlink(target, file->path) == 0;
}

static bool create(int generation, const Manifest* manifest, const Carried* file) {
    if (carried_is(file, "directory")) {
        /* A file in it would refuse the restore. Many services never use theirs, and run on a read-only root. */
        if (!carried_make_directory(generation, parent_of(file->path))
                || (mkdir(file->path, (file->mode & 01777) | S_IRWXU) != 0 && errno != EEXIST)) {
            fprintf(stderr, "Warning: cannot put the temporary directory %s back: %m\n", file->path);
        }
        return true;
    }
    PageSource* content = open_content(generation, manifest, file);
    if (content == NULL) {
        return false;
    }
    bool ok = carried_make_directory(generation, parent_of(file->path))
           && ((carried_is(file, "link") ? create_link : create_file)(content, file) || errno == EEXIST
               || cannot_put_back(file));
    content->close(content);
    return ok;
}

static bool has_changed(const Carried* file, const struct stat* status) {
    uint64_t size, checksum;
    uint64_t modified = (uint64_t) status->st_mtim.tv_sec * NANOS + (uint64_t) status->st_mtim.tv_nsec;
    return carried_is(file, "file") && (modified != file->modified || (uint64_t) status->st_size != file->size)
        && checksum_path(file->path, &size, &checksum) && checksum != file->checksum;
}

bool carried_put_back(int generation, const Manifest* manifest) {
    bool warned = false;
    for (const Carried* file = manifest->carried; file < manifest->carried + manifest->carried_count; file++) {
        struct stat status;
        if (carried_is(file, "deleted")) {
            continue;
        } else if (lstat(file->path, &status) != 0 && !create(generation, manifest, file)) {
            return false;
        } else if (lstat(file->path, &status) != 0) {
            continue;
        } else if (!check_occupant(generation, file, &status)) {
            return false;
        } else if (!warned && has_changed(file, &status)) {
            fprintf(stderr, "Warning: the temporary file %s has changed since the checkpoint, and stays as it is\n",
                    file->path);
            warned = true;
        }
    }
    return true;
}

int carried_open_deleted(int generation, const Manifest* manifest, const Carried* file) {
    PageSource* content = open_content(generation, manifest, file);
    if (content == NULL) {
        return -1;
    }
    char* name;
    int fd = image_was_sealed(manifest) ? -1 : create_beside(file->path, &name);
    if (fd >= 0) {
        unlink(name);
    } else {
        fd = memfd_create(DELETED_MEMFD_NAME, MFD_CLOEXEC);
    }
    if (fd < 0 || !fill(content, file, fd)) {
        system_problem("cannot make the deleted file %s again", file->path);
        close(fd);
        fd = -1;
    }
    content->close(content);
    return fd;
}
