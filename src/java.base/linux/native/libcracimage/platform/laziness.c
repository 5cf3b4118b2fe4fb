/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "platform/laziness.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"

static bool has_userfaultfd(int flags) {
    int fd = (int) syscall(SYS_userfaultfd, O_CLOEXEC | flags);
    return fd >= 0 && close(fd) == 0;
}

/* A huge page would make the neighbours of what is written present, as zeros. */
static bool has_small_shared_pages(void) {
    struct stat status;
    SCOPED_FD fd = memfd_create("probe", MFD_CLOEXEC);
    if (fd < 0 || ftruncate(fd, 4 << 20) != 0 || !write_at(fd, "x", 1, 0)) {
        return false;
    }
    return fstat(fd, &status) == 0 && status.st_blocks * 512 == PAGE_BYTES;
}

Laziness probe_laziness(Error* error) {
    bool takes_all = has_userfaultfd(0);
    if (!takes_all && !has_userfaultfd(UFFD_USER_MODE_ONLY)) {
        fail_system(error, "userfaultfd");
        return LAZY_NOTHING;
    }
    if (!has_small_shared_pages()) {
        fail(error, "shared memory gets huge pages (transparent_hugepage/shmem_enabled)");
        return LAZY_NOTHING;
    }
    return takes_all ? LAZY_ALL_FAULTS : LAZY_USER_FAULTS;
}
