/* SPDX-License-Identifier: GPL-2.0-only */

#include <sys/mman.h>

#include "skip_zero.h"

const char* test_doc = "Check zero and nearly zero pages of private anonymous memory";
const char* test_author = "Thaw JDK";

#define LAYOUT "0a00b0"

int main(int argc, char** argv) {
    char *mem, *last_of_page, *first_of_page;

    test_init(argc, argv);

    mem = mmap(NULL, LAYOUT_SIZE(LAYOUT), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mem == MAP_FAILED) {
        pr_perror("mmap");
        return 1;
    }
    layout_fill(mem, LAYOUT);

    last_of_page = mem + 2 * PAGE_SIZE - 1;
    first_of_page = mem + 4 * PAGE_SIZE;
    *last_of_page = *first_of_page = 1;

    test_daemon();
    test_waitsig();

    /* This leaves zeros only if both bytes survived. */
    *last_of_page ^= 1;
    *first_of_page ^= 1;
    if (!layout_check(mem, LAYOUT))
        return 1;

    pass();
    return 0;
}
