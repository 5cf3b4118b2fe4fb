/* SPDX-License-Identifier: GPL-2.0-only */

/* Preloaded, it makes every open file seem to be on NFS. */

#define _GNU_SOURCE
#include <linux/magic.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

int fstatfs(int fd, struct statfs* status) {
    int result = (int) syscall(SYS_fstatfs, fd, status);
    if (status->f_type != PROC_SUPER_MAGIC && status->f_type != TMPFS_MAGIC) {
        status->f_type = NFS_SUPER_MAGIC;
    }
    return result;
}

int fstatfs64(int fd, struct statfs64* status) {
    return fstatfs(fd, (struct statfs*) status);
}
