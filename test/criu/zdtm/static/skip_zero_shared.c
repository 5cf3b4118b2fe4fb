/* SPDX-License-Identifier: GPL-2.0-only */

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "skip_zero.h"

const char* test_doc = "Check shared memory and memfds whose images end in zero pages";
const char* test_author = "Thaw JDK";

static const char* const layouts[] = { "0a0b", "a00", "00" };

#define NR_LAYOUTS (sizeof(layouts) / sizeof(layouts[0]))

int main(int argc, char** argv) {
    char *anon[NR_LAYOUTS], *memfd[NR_LAYOUTS];
    size_t i;

    test_init(argc, argv);

    for (i = 0; i < NR_LAYOUTS; i++) {
        size_t size = LAYOUT_SIZE(layouts[i]);
        int fd = syscall(SYS_memfd_create, "skip_zero", 0);

        if (fd < 0 || ftruncate(fd, size)) {
            pr_perror("Can't create a memfd");
            return 1;
        }

        anon[i] = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        memfd[i] = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        if (anon[i] == MAP_FAILED || memfd[i] == MAP_FAILED) {
            pr_perror("mmap");
            return 1;
        }
        layout_fill(anon[i], layouts[i]);
        layout_fill(memfd[i], layouts[i]);
    }

    test_daemon();
    test_waitsig();

    for (i = 0; i < NR_LAYOUTS; i++)
        if (!layout_check(anon[i], layouts[i]) || !layout_check(memfd[i], layouts[i]))
            return 1;

    pass();
    return 0;
}
