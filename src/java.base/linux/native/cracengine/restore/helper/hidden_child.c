/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "restore/helper/hidden_child.h"
#include "util/file_io.h"

pid_t fork_hidden(void) {
    /* A terminal signals the whole process group, and the JVM needs its pages to shut down. */
    sigset_t all, usual;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &usual);
    pid_t parent = getpid();
    pid_t child = fork();
    if (child != 0) {
        sigprocmask(SIG_SETMASK, &usual, NULL);
        return child;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) {
        _exit(1);
    }
    return 0;
}

static bool is_kept(int fd, const int* kept, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (kept[i] == fd) {
            return true;
        }
    }
    return false;
}

void keep_only_descriptors(const int* kept, size_t count) {
    int highest = STDERR_FILENO;
    for (size_t i = 0; i < count; i++) {
        highest = MAX(highest, kept[i]);
    }
    for (int fd = 0; fd <= highest; fd++) {
        if (!is_kept(fd, kept, count)) {
            close(fd);
        }
    }
    close_from(highest + 1);
    int filler = open("/", O_PATH);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        dup2(filler, fd);
    }
}
