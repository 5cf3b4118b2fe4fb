/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "file_locks.h"
#include "problem.h"

static bool is_flock(const Lock* lock) {
    return strcmp(lock->kind, "flock") == 0;
}

static struct flock region_of(const Lock* lock) {
    return (struct flock) { .l_type = lock->exclusive ? F_WRLCK : F_RDLCK, .l_whence = SEEK_SET,
                            .l_start = (off_t) lock->start, .l_len = (off_t) lock->length };
}

static bool held(const Lock* lock) {
    return problem("%s is locked by another process, and the JVM had that lock at the checkpoint", lock->path);
}

bool file_lock_take(const Lock* lock, int fd) {
    struct flock region = region_of(lock);
    if ((is_flock(lock) ? flock(fd, (lock->exclusive ? LOCK_EX : LOCK_SH) | LOCK_NB) : fcntl(fd, F_OFD_SETLK, &region)) == 0) {
        return true;
    }
    return errno == EAGAIN || errno == EACCES ? held(lock) : system_problem("cannot lock %s", lock->path);
}

bool file_lock_is_free(const Lock* lock) {
    int fd = open(lock->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        return true;
    }
    struct flock region = region_of(lock);
    bool is_free = is_flock(lock) ? file_lock_take(lock, fd)
                                  : (fcntl(fd, F_OFD_GETLK, &region) == 0 && region.l_type == F_UNLCK) || held(lock);
    close(fd);
    return is_free;
}
