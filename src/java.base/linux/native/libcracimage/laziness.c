/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "file_io.h"
#include "laziness.h"
#include "problem.h"

static bool has_userfaultfd(int flags) {
    int fd = (int) syscall(SYS_userfaultfd, O_CLOEXEC | flags);
    return fd >= 0 && close(fd) == 0;
}

/* A huge page would make the neighbours of what is written present, as zeros. */
static bool has_small_shared_pages(void) {
    struct stat status;
    int fd = memfd_create("probe", MFD_CLOEXEC);
    bool small = fd >= 0 && ftruncate(fd, 4 << 20) == 0 && write_at(fd, "x", 1, 0) && fstat(fd, &status) == 0
              && status.st_blocks * 512 == PAGE_BYTES;
    if (fd >= 0) {
        close(fd);
    }
    return small;
}

Laziness probe_laziness(void) {
    Laziness laziness = has_userfaultfd(0) ? LAZY_ALL_FAULTS
                      : has_userfaultfd(UFFD_USER_MODE_ONLY) ? LAZY_USER_FAULTS : LAZY_NOTHING;
    if (laziness == LAZY_NOTHING) {
        system_problem("userfaultfd");
    } else if (!has_small_shared_pages()) {
        problem("shared memory gets huge pages (transparent_hugepage/shmem_enabled)");
        laziness = LAZY_NOTHING;
    }
    return laziness;
}
