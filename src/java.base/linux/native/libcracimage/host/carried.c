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
#include <time.h>
#include <unistd.h>

#include "cracimage.h"
#include "host/carried.h"
#include "image/image_layout.h"
#include "image/manifest.h"
#include "pages/checksum.h"
#include "pages/page_stream.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/file_systems.h"
#include "util/path_set.h"
#include "util/strings_list.h"
#include "util/trusted_way.h"

bool carried_is(const Carried* file, const char* kind) {
    return strcmp(file->kind, kind) == 0;
}

static uid_t owner_of(const Image* image) {
    struct stat status;
    return fstat(image_generation(image), &status) == 0 ? status.st_uid : 0;
}

bool carried_make_directory(const Image* image, const char* path) {
    SCOPED_FD fd = way_open_directory(owner_of(image), path, true, IGNORE_ERROR);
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
    int directory; /* as way_open_directory returns it */
} Place;

static Place first_place(const Image* image) {
    return (Place){ owner_of(image), carried_own_paths(image_manifest(image)), NULL, WAY_MISSING };
}

static void Place_cleanup(Place* place) {
    PathSet_cleanup(&place->own);
    free(place->path);
    descriptor_cleanup(&place->directory);
}

static bool enter(Place* place, const Carried* file, bool create, Error* error) {
    OWNED char* parent = parent_path(file->path);
    if (place->directory < 0 || strcmp(place->path, parent) != 0) {
        descriptor_cleanup(&place->directory);
        free(place->path);
        place->path = TAKE(parent);
        place->directory = way_open_directory(place->image_owner, place->path, create, error);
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
    return (uint64_t) status->st_size == file->size && (uint64_t) nanos_of(status->st_mtim) == file->modified;
}

static bool has_changed(const Place* place, const Carried* file, const struct stat* status) {
    uint64_t checksum = 0;
    if (carried_is(file, "directory")) {
        return false;
    }
    if ((uint64_t) status->st_size != file->size) {
        return true;
    }
    if (carried_has_stamp(file, status)) {
        return false;
    }
    if (carried_is(file, "link")) {
        char target[PATH_MAX];
        ssize_t length = readlinkat(place->directory, name_of(file), target, sizeof(target));
        return length < 0 || checksum_bytes(target, (size_t) length) != file->checksum;
    }
    SCOPED_FD fd = openat(place->directory, name_of(file), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    checksum_file(fd, 0, file->size, &checksum);
    return checksum != file->checksum;
}

typedef enum {
    FOUND_NOTHING,
    FOUND_SAME,
    FOUND_CHANGED, /* one that all starts share, and that stays as it is */
    FOUND_STALE,   /* what an earlier copy has made of its own */
    FOUND_PROBLEM,
} Finding;

static Finding examine(Place* place, const Carried* file, Error* error) {
    struct stat status;
    if (carried_is(file, "deleted")) {
        return FOUND_SAME;
    }
    if (!enter(place, file, false, error)) {
        return FOUND_PROBLEM;
    }
    if (fstatat(place->directory, name_of(file), &status, AT_SYMLINK_NOFOLLOW) != 0) {
        return FOUND_NOTHING;
    }
    if (!way_accepts(place->image_owner, place->directory, &status, file->path, error)) {
        return FOUND_PROBLEM;
    }
    if (has_kind(file, &status) && !has_changed(place, file, &status)) {
        return FOUND_SAME;
    }
    if (path_set_find_above(&place->own, file->path) >= 0) {
        return FOUND_STALE;
    }
    if (has_kind(file, &status)) {
        return FOUND_CHANGED;
    }
    fail(error, "%s was a temporary %s of the JVM, and is something else now; remove it", file->path, file->kind);
    return FOUND_PROBLEM;
}

static bool can_create(const char* path) {
    OWNED char* parent = parent_path(path);
    return access(parent, W_OK | X_OK) == 0 || (errno == ENOENT && can_create(parent));
}

static bool cannot_put_back(const Carried* file, Error* error) {
    fail_system(error, "cannot put the temporary file %s back", file->path);
    return error_wrap(error, "%s; make its directory writable, or restore with -XX:CRaCEngineOptions=carry=false",
                      error_text(error));
}

long carried_survey(const Image* image, PathSet* absent, Error* error) {
    const Manifest* manifest = image_manifest(image);
    SCOPED(Place) place = first_place(image);
    long count = 0;
    for (size_t i = 0; i < manifest->carried_count; i++) {
        const Carried* file = &manifest->carried[i];
        Finding found = examine(&place, file, error);
        if (found == FOUND_PROBLEM) {
            return -1;
        }
        if (found != FOUND_NOTHING && found != FOUND_STALE) {
            continue;
        }
        OWNED char* parent = parent_path(file->path);
        if (path_set_find(absent, parent) >= 0 || can_create(file->path)) {
            path_set_add(absent, file->path, (size_t) count++);
        } else if (!carried_is(file, "directory")) {
            cannot_put_back(file, error);
            return -1;
        }
    }
    return count;
}

const char* carried_first_on_disk(const Manifest* manifest, const PathSet* absent) {
    for (const Carried* file = manifest->carried; file < manifest->carried + manifest->carried_count; file++) {
        if (carried_is(file, "file") && file->size > 0 && path_set_find(absent, file->path) >= 0
            && !is_in_memory(file->path)) {
            return file->path;
        }
    }
    return NULL;
}

/* Opens the part that has the content, once that is known to be whole. */
static PageSource* open_content(const Image* image, const Carried* file, Error* error) {
    const FileRecord* part = manifest_find_part(image_manifest(image), CARRIED_NAME);
    if (part == NULL) {
        fail_as(error, ERROR_DAMAGED, "the image is incomplete: its manifest lacks " CARRIED_NAME);
        return NULL;
    }
    SCOPED(PageSource)* content = image_open_part(image, part, error);
    if (content == NULL) {
        return NULL;
    }
    uint64_t checksum = 0;
    bool is_inside = file->offset <= content->size && file->size <= content->size - file->offset;
    if (is_inside && !pages_checksum(content, (Section){ file->offset, file->size }, &checksum, error)) {
        return NULL;
    }
    if (!is_inside || checksum != file->checksum) {
        fail_as(error, ERROR_DAMAGED, "the image is damaged: " CARRIED_NAME " does not have %s as it was written",
                file->path);
        return NULL;
    }
    return TAKE(content);
}

/* Sets errno when it fails. */
static bool fill(const PageSource* content, const Carried* file, int fd) {
    if (ftruncate(fd, (off_t) file->size) != 0) {
        return false;
    }
    char bytes[PAGES_BATCH];
    for (uint64_t done = 0; done < file->size; done += sizeof(bytes)) {
        Section batch = { file->offset + done, MIN(sizeof(bytes), file->size - done) };
        errno = EIO;
        if (!content->read(content, batch, bytes, IGNORE_ERROR) || !write_sparse_at(fd, bytes, batch.length, done)) {
            return false;
        }
    }
    struct timespec time = { (time_t) (file->modified / NANOS_PER_SECOND), (long) (file->modified % NANOS_PER_SECOND) };
    return futimens(fd, (struct timespec[]){ time, time }) == 0;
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
    OWNED char* draft = NULL;
    SCOPED_FD fd = create_draft(directory, &draft);
    if (fd < 0) {
        return false;
    }
    bool ok = fill(content, file, fd) && fchmod(fd, file->mode & 0777) == 0
              && linkat(directory, draft, directory, name_of(file), 0) == 0;
    int saved = errno;
    unlinkat(directory, draft, 0);
    errno = saved;
    return ok;
}

static bool create_link(int directory, const PageSource* content, const Carried* file) {
    char target[PATH_MAX] = "";
    return file->size < sizeof(target)
           && content->read(content, (Section){ file->offset, file->size }, target, IGNORE_ERROR)
           && symlinkat(target, directory, name_of(file)) == 0;
}

/* A file in it would refuse the restore. Many services never use theirs, and run on a read-only root. */
static void create_directory(Place* place, const Carried* file, Strings* warnings) {
    mode_t mode = (file->mode & 01777) | S_IRWXU;
    if (!enter(place, file, true, IGNORE_ERROR)
        || (mkdirat(place->directory, name_of(file), mode) != 0 && errno != EEXIST)) {
        strings_add(warnings, "cannot put the temporary directory %s back: %s", file->path, strerror(errno));
    }
}

static bool create(const Image* image, Place* place, const Carried* file, Strings* warnings, Error* error) {
    if (carried_is(file, "directory")) {
        create_directory(place, file, warnings);
        return true;
    }
    SCOPED(PageSource)* content = open_content(image, file, error);
    if (content == NULL || !enter(place, file, true, error)) {
        return false;
    }
    bool is_made = carried_is(file, "link") ? create_link(place->directory, content, file)
                                            : create_file(place->directory, content, file);
    if (!is_made && errno != EEXIST) {
        return cannot_put_back(file, error);
    }
    return true;
}

bool carried_put_back(const Image* image, Strings* warnings, Error* error) {
    const Manifest* manifest = image_manifest(image);
    SCOPED(Place) place = first_place(image);
    bool has_warned = false;
    for (size_t i = 0; i < manifest->carried_count; i++) {
        const Carried* file = &manifest->carried[i];
        Finding found = examine(&place, file, error);
        if (found == FOUND_NOTHING) {
            if (!create(image, &place, file, warnings, error)) {
                return false;
            }
            /* Somebody else may have been faster. */
            found = examine(&place, file, error);
        }
        if (found == FOUND_PROBLEM) {
            return false;
        }
        if (found == FOUND_STALE) {
            return fail(error, "the temporary file %s has changed since the checkpoint, and cannot be replaced",
                        file->path);
        }
        if (found == FOUND_CHANGED && !has_warned) {
            strings_add(warnings, "the temporary file %s has changed since the checkpoint, and stays as it is",
                        file->path);
            has_warned = true;
        }
    }
    return true;
}

/* Returns -1 if its directory cannot have one. */
static int create_unnamed_beside(const Carried* file) {
    OWNED char* draft = NULL;
    OWNED char* parent = parent_path(file->path);
    SCOPED_FD directory = open(parent, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int fd = create_draft(directory, &draft);
    if (fd >= 0) {
        unlinkat(directory, draft, 0);
    }
    return fd;
}

int carried_open_deleted(const Image* image, const Carried* file, Error* error) {
    SCOPED(PageSource)* content = open_content(image, file, error);
    if (content == NULL) {
        return -1;
    }
    SCOPED_FD fd = image_is_sealed(image) ? -1 : create_unnamed_beside(file);
    if (fd < 0) {
        fd = memfd_create(DELETED_MEMFD_NAME, MFD_CLOEXEC);
    }
    if (fd < 0 || !fill(content, file, fd)) {
        fail_system(error, "cannot make the deleted file %s again", file->path);
        return -1;
    }
    return take_descriptor(&fd);
}
