/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cracimage.h"
#include "handover.h"

int handover_descriptor(Handover* handover, CracKey key, int fd) {
    int moved = fd < 0 ? -1 : fcntl(fd, F_DUPFD, handover->floor);
    if (moved < 0) {
        system_problem("cannot open a descriptor for the JVM");
        return -1;
    }
    close(fd);
    strings_add(&handover->arguments, "--keep-fd=%d", moved);
    message_add(handover->message, key, "%d", moved);
    return moved;
}

int handover_raise(const Handover* handover, int fd) {
    int moved = fcntl(fd, F_DUPFD_CLOEXEC, handover->floor);
    close(fd);
    return moved;
}

static void close_others(const int* kept, size_t count) {
    int highest = 0;
    for (size_t i = 0; i < count; i++) {
        highest = MAX(highest, kept[i]);
    }
    for (int fd = 0; fd <= highest; fd++) {
        size_t i = 0;
        while (i < count && kept[i] != fd) {
            i++;
        }
        if (i == count) {
            close(fd);
        }
    }
    close_from(highest + 1);
}

pid_t handover_fork(Handover* handover, const int* kept, size_t kept_count) {
    pid_t parent = getpid(), child = fork();
    if (child > 0) {
        message_add(handover->message, CRAC_KEY_HELPER, "%d", child);
    } else if (child == 0) {
        /* A terminal signals the whole process group, and the JVM needs its pages to shut down. */
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, NULL);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent) {
            _exit(1);
        }
        close_others(kept, kept_count);
    }
    return child;
}

void handover_end_helpers(const Message* message) {
    const char* helper;
    for (size_t i = 0; (helper = message_next(message, CRAC_KEY_HELPER, &i)) != NULL; ) {
        /* Only a child that is not yet reaped still has its pid. */
        if (waitpid(atoi(helper), NULL, WNOHANG) == 0) {
            kill(atoi(helper), atoi(helper) == message_number(message, CRAC_KEY_KEEPER) ? CRAC_RELEASE_SIGNAL : SIGKILL);
            waitpid(atoi(helper), NULL, 0);
        }
    }
}
