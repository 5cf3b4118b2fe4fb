/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "host/file_locks.h"
#include "image/manifest.h"
#include "util/cleanup.h"
#include "util/error.h"

static bool is_flock(const Lock* lock) {
    return strcmp(lock->kind, "flock") == 0;
}

static struct flock region_of(const Lock* lock) {
    return (struct flock){ .l_type = lock->exclusive ? F_WRLCK : F_RDLCK,
                           .l_whence = SEEK_SET,
                           .l_start = (off_t) lock->start,
                           .l_len = (off_t) lock->length };
}

static bool held(const Lock* lock, Error* error) {
    return fail(error, "%s is locked by another process, and the JVM had that lock at the checkpoint", lock->path);
}

bool file_lock_take(const Lock* lock, int fd, Error* error) {
    struct flock region = region_of(lock);
    int status =
        is_flock(lock) ? flock(fd, (lock->exclusive ? LOCK_EX : LOCK_SH) | LOCK_NB) : fcntl(fd, F_OFD_SETLK, &region);
    if (status == 0) {
        return true;
    }
    if (errno == EAGAIN || errno == EACCES) {
        return held(lock, error);
    }
    return fail_system(error, "cannot lock %s", lock->path);
}

bool file_lock_is_free(const Lock* lock, Error* error) {
    SCOPED_FD fd = open(lock->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        return true;
    }
    if (is_flock(lock)) {
        return file_lock_take(lock, fd, error);
    }
    struct flock region = region_of(lock);
    if (fcntl(fd, F_OFD_GETLK, &region) != 0 || region.l_type != F_UNLCK) {
        return held(lock, error);
    }
    return true;
}
