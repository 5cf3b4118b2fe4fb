/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "carried.h"
#include "checksum.h"
#include "file_io.h"
#include "file_systems.h"
#include "image_access.h"
#include "image_layout.h"
#include "problem.h"
#include "trusted_way.h"

#define NANOS UINT64_C(1000000000)

bool carried_is(const Carried* file, const char* kind) {
    return strcmp(file->kind, kind) == 0;
}

static uid_t owner_of(int generation) {
    struct stat status;
    return fstat(generation, &status) == 0 ? status.st_uid : 0;
}

bool carried_make_directory(int generation, const char* path) {
    int fd = way_open_directory(owner_of(generation), path, true);
    close(fd);
    return fd >= 0;
}

PathSet carried_own_paths(const Manifest* manifest) {
    PathSet own = { 0 };
    for (size_t i = 0; i < manifest->own_count; i++) {
        path_set_add(&own, manifest->own[i].path, i);
    }
    return own;
}

/* The directory of the file that is being looked at. The next is mostly in the same. */
typedef struct {
    uid_t image_owner;
    PathSet own;
    char* path;
    int directory;          /* as way_open_directory returns it */
} Place;

static Place first_place(int generation, const Manifest* manifest) {
    return (Place) { owner_of(generation), carried_own_paths(manifest), format_text("%s", ""), WAY_MISSING };
}

static bool enter(Place* place, const Carried* file, bool create) {
    char* parent = parent_path(file->path);
    if (place->directory < 0 || strcmp(place->path, parent) != 0) {
        close(place->directory);
        place->path = parent;
        place->directory = way_open_directory(place->image_owner, parent, create);
    }
    return place->directory != -1;
}

static const char* name_of(const Carried* file) {
    return strrchr(file->path, '/') + 1;
}

static bool has_kind(const Carried* file, const struct stat* status) {
    if (carried_is(file, "directory")) {
        return S_ISDIR(status->st_mode);
    }
    return carried_is(file, "link") ? S_ISLNK(status->st_mode) : S_ISREG(status->st_mode);
}

bool carried_has_stamp(const Carried* file, const struct stat* status) {
    return (uint64_t) status->st_size == file->size
        && (uint64_t) status->st_mtim.tv_sec * NANOS + (uint64_t) status->st_mtim.tv_nsec == file->modified;
}

static bool has_changed(const Place* place, const Carried* file, const struct stat* status) {
    uint64_t checksum = 0;
    if (carried_is(file, "directory")) {
        return false;
    } else if ((uint64_t) status->st_size != file->size) {
        return true;
    } else if (carried_has_stamp(file, status)) {
        return false;
    } else if (carried_is(file, "link")) {
        char target[PATH_MAX];
        ssize_t length = readlinkat(place->directory, name_of(file), target, sizeof(target));
        return length < 0 || checksum_bytes(target, (size_t) length) != file->checksum;
    }
    int fd = openat(place->directory, name_of(file), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    checksum_file(fd, 0, file->size, &checksum);
    close(fd);
    return checksum != file->checksum;
}

typedef enum {
    FOUND_NOTHING,
    FOUND_SAME,
    FOUND_CHANGED,          /* one that all starts share, and that stays as it is */
    FOUND_STALE,            /* what an earlier copy has made of its own */
    FOUND_PROBLEM,
} Finding;

static Finding examine(Place* place, const Carried* file) {
    struct stat status;
    if (!enter(place, file, false)) {
        return FOUND_PROBLEM;
    } else if (fstatat(place->directory, name_of(file), &status, AT_SYMLINK_NOFOLLOW) != 0) {
        return FOUND_NOTHING;
    } else if (!way_accepts(place->image_owner, place->directory, &status, file->path)) {
        return FOUND_PROBLEM;
    } else if (has_kind(file, &status) && !has_changed(place, file, &status)) {
        return FOUND_SAME;
    } else if (path_set_find_above(&place->own, file->path) >= 0) {
        return FOUND_STALE;
    } else if (has_kind(file, &status)) {
        return FOUND_CHANGED;
    }
    problem("%s was a temporary %s of the JVM, and is something else now; remove it", file->path, file->kind);
    return FOUND_PROBLEM;
}

static bool can_create(const char* path) {
    char* parent = parent_path(path);
    return access(parent, W_OK | X_OK) == 0 || (errno == ENOENT && can_create(parent));
}

static bool cannot_put_back(const Carried* file) {
    return system_problem("cannot put the temporary file %s back", file->path)
        || problem("%s; make its directory writable, or restore with -XX:CRaCEngineOptions=carry=false", problem_text());
}

long carried_survey(int generation, const Manifest* manifest, PathSet* absent) {
    Place place = first_place(generation, manifest);
    long count = 0;
    for (const Carried* file = manifest->carried; count >= 0 && file < manifest->carried + manifest->carried_count; file++) {
        Finding found = carried_is(file, "deleted") ? FOUND_SAME : examine(&place, file);
        if (found == FOUND_PROBLEM) {
            count = -1;
        } else if (found != FOUND_NOTHING && found != FOUND_STALE) {
            continue;
        } else if (path_set_find(absent, parent_path(file->path)) >= 0 || can_create(file->path)) {
            path_set_add(absent, file->path, (size_t) count++);
        } else if (!carried_is(file, "directory")) {
            cannot_put_back(file);
            count = -1;
        }
    }
    close(place.directory);
    return count;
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

static int create_draft(int directory, char** name) {
    uint64_t number = 0;
    if (getrandom(&number, sizeof(number), 0) != sizeof(number)) {
        return -1;
    }
    *name = format_text(".crac-%016" PRIx64, number);
    return openat(directory, *name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

/* Another copy may do the same, so the file appears whole, and replaces nothing. */
static bool create_file(int directory, const PageSource* content, const Carried* file) {
    char* draft;
    int fd = create_draft(directory, &draft);
    if (fd < 0) {
        return false;
    }
    bool ok = fill(content, file, fd) && fchmod(fd, file->mode & 0777) == 0
           && linkat(directory, draft, directory, name_of(file), 0) == 0;
    int error = errno;
    close(fd);
    unlinkat(directory, draft, 0);
    errno = error;
    return ok;
}

static bool create_link(int directory, const PageSource* content, const Carried* file) {
    char target[PATH_MAX] = "";
    return file->size < sizeof(target) && content->read(content, (Section) { file->offset, file->size }, target)
        && symlinkat(target, directory, name_of(file)) == 0;
}

static bool create(int generation, const Manifest* manifest, Place* place, const Carried* file) {
    if (carried_is(file, "directory")) {
        /* A file in it would refuse the restore. Many services never use theirs, and run on a read-only root. */
        if (!enter(place, file, true)
                || (mkdirat(place->directory, name_of(file), (file->mode & 01777) | S_IRWXU) != 0 && errno != EEXIST)) {
            fprintf(stderr, "Warning: cannot put the temporary directory %s back: %m\n", file->path);
        }
        return true;
    }
    PageSource* content = open_content(generation, manifest, file);
    if (content == NULL) {
        return false;
    }
    bool ok = enter(place, file, true);
    if (ok && !(carried_is(file, "link") ? create_link : create_file)(place->directory, content, file) && errno != EEXIST) {
        ok = cannot_put_back(file);
    }
    content->close(content);
    return ok;
}

bool carried_put_back(int generation, const Manifest* manifest) {
    Place place = first_place(generation, manifest);
    bool ok = true, warned = false;
    for (const Carried* file = manifest->carried; ok && file < manifest->carried + manifest->carried_count; file++) {
        Finding found = carried_is(file, "deleted") ? FOUND_SAME : examine(&place, file);
        if (found == FOUND_NOTHING) {
            /* Somebody else may have been faster. */
            found = create(generation, manifest, &place, file) ? examine(&place, file) : FOUND_PROBLEM;
        }
        if (found == FOUND_STALE) {
            ok = problem("the temporary file %s has changed since the checkpoint, and cannot be replaced", file->path);
        } else if (found == FOUND_PROBLEM) {
            ok = false;
        } else if (found == FOUND_CHANGED && !warned) {
            fprintf(stderr, "Warning: the temporary file %s has changed since the checkpoint, and stays as it is\n",
                    file->path);
            warned = true;
        }
    }
    close(place.directory);
    return ok;
}

/* Returns -1 if its directory cannot have one. */
static int create_unnamed_beside(const Carried* file) {
    char* draft;
    int directory = open(parent_path(file->path), O_PATH | O_DIRECTORY | O_CLOEXEC);
    int fd = create_draft(directory, &draft);
    if (fd >= 0) {
        unlinkat(directory, draft, 0);
    }
    close(directory);
    return fd;
}

int carried_open_deleted(int generation, const Manifest* manifest, const Carried* file) {
    PageSource* content = open_content(generation, manifest, file);
    if (content == NULL) {
        return -1;
    }
    int fd = image_was_sealed(manifest) ? -1 : create_unnamed_beside(file);
    if (fd < 0) {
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
