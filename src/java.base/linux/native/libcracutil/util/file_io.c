/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/cleanup.h"
#include "util/file_io.h"

bool read_at(int fd, void* bytes, size_t length, uint64_t offset) {
    for (size_t done = 0; done < length;) {
        ssize_t count = pread(fd, (char*) bytes + done, length - done, (off_t) (offset + done));
        if (count <= 0) {
            if (count == 0) {
                errno = ENODATA;
            }
            return false;
        }
        done += (size_t) count;
    }
    return true;
}

bool write_at(int fd, const void* bytes, size_t length, uint64_t offset) {
    for (size_t done = 0; done < length;) {
        ssize_t count = pwrite(fd, (const char*) bytes + done, length - done, (off_t) (offset + done));
        if (count < 0) {
            return false;
        }
        done += (size_t) count;
    }
    return true;
}

bool write_sparse_at(int fd, const char* bytes, size_t length, uint64_t offset) {
    for (size_t start = 0; start < length;) {
        size_t end = start;
        while (end < length && !is_zero(bytes + end, MIN(PAGE_BYTES, length - end))) {
            end = MIN(end + PAGE_BYTES, length);
        }
        if (!write_at(fd, bytes + start, end - start, offset + start)) {
            return false;
        }
        start = end + PAGE_BYTES;
    }
    return true;
}

bool copy_sparse(int from, Section section, int to, uint64_t offset) {
    static char bytes[1 << 20];
    for (uint64_t done = 0; done < section.length; done += sizeof(bytes)) {
        size_t length = MIN(sizeof(bytes), section.length - done);
        if (!read_at(from, bytes, length, section.offset + done)
            || !write_sparse_at(to, bytes, length, offset + done)) {
            return false;
        }
    }
    return true;
}

bool has_data(int fd, Section section) {
    off_t data = lseek(fd, (off_t) section.offset, SEEK_DATA);
    return data < 0 ? errno != ENXIO : (uint64_t) data < section.offset + section.length;
}

bool is_same_file(const char* first, const char* second) {
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

void close_between(int first, int end) {
    if (first < end && syscall(__NR_close_range, first, end - 1, 0) != 0) {
        for (int fd = first; fd < end; fd++) {
            close(fd);
        }
    }
}

/* glibc has closefrom only since 2.34. Some sandboxes lack the system call. */
void close_from(int lowest) {
    if (syscall(__NR_close_range, lowest, ~0u, 0) == 0) {
        return;
    }
    SCOPED(DIR)* folder = opendir("/proc/self/fd");
    for (const struct dirent* entry; folder != NULL && (entry = readdir(folder)) != NULL;) {
        int fd = *entry->d_name != '.' ? atoi(entry->d_name) : -1;
        if (fd >= lowest && fd != dirfd(folder)) {
            close(fd);
        }
    }
}

int raise_descriptor(int fd, int lowest) {
    SCOPED_FD old = fd;
    return fcntl(old, F_DUPFD_CLOEXEC, lowest);
}

void raise_descriptor_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

void evict(int fd) {
    fdatasync(fd);
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
}

bool is_zero(const char* bytes, size_t length) {
    return length == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, length - 1) == 0);
}
