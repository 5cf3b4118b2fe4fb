/* SPDX-License-Identifier: GPL-2.0-only */

#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "skip_zero.h"

const char* test_doc = "Check that a parent and a child each keep the pages that they zeroed";
const char* test_author = "Thaw JDK";

#define AT_FORK   "abc00"
#define IN_PARENT "a0c0p"
#define IN_CHILD  "0bc00"

int main(int argc, char** argv) {
    task_waiter_t filled;
    int status;
    char* mem;
    pid_t pid;

    test_init(argc, argv);
    task_waiter_init(&filled);

    mem = mmap(NULL, LAYOUT_SIZE(AT_FORK), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mem == MAP_FAILED) {
        pr_perror("mmap");
        return 1;
    }
    layout_fill(mem, AT_FORK);

    pid = test_fork();
    if (pid < 0) {
        pr_perror("fork");
        return 1;
    }
    if (pid == 0) {
        layout_fill(mem, IN_CHILD);
        task_waiter_complete(&filled, 1);
        test_waitsig();
        _exit(!layout_check(mem, IN_CHILD));
    }
    layout_fill(mem, IN_PARENT);
    task_waiter_wait4(&filled, 1);

    test_daemon();
    test_waitsig();

    if (kill(pid, SIGTERM) || waitpid(pid, &status, 0) != pid || status) {
        fail("The child's memory differs");
        return 1;
    }
    if (!layout_check(mem, IN_PARENT))
        return 1;

    pass();
    return 0;
}
