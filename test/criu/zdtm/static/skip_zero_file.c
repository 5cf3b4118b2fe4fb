/* SPDX-License-Identifier: GPL-2.0-only */

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "skip_zero.h"

const char* test_doc = "Check that zeroed pages of a private file mapping do not show the file";
const char* test_author = "Thaw JDK";

char* filename;
TEST_OPTION(filename, string, "file name", 1);

#define IN_FILE   "ffff"
#define IN_MEMORY "0a0f"

int main(int argc, char** argv) {
    size_t size = LAYOUT_SIZE(IN_FILE);
    char *file, *mem;
    int fd;

    test_init(argc, argv);

    fd = open(filename, O_RDWR | O_CREAT | O_TRUNC, 0644);
    if (fd < 0 || ftruncate(fd, size)) {
        pr_perror("Can't create %s", filename);
        return 1;
    }

    file = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    mem = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
    if (file == MAP_FAILED || mem == MAP_FAILED) {
        pr_perror("mmap");
        return 1;
    }
    layout_fill(file, IN_FILE);
    /* The last run stays the file's. */
    layout_fill(mem, "0a0");

    test_daemon();
    test_waitsig();

    if (!layout_check(mem, IN_MEMORY) || !layout_check(file, IN_FILE))
        return 1;

    unlink(filename);
    pass();
    return 0;
}
