/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/allocation.h"
#include "util/descriptor_passing.h"
#include "util/error.h"
#include "util/file_io.h"
#include "vm/warden.h"

/* The socket comes first, and then the pidfds. */
typedef struct {
    struct pollfd* events;
    size_t count;
} Watch;

static void watch_descriptor(Watch* watch, int fd) {
    *APPEND(watch->events, watch->count) = (struct pollfd){ .fd = fd, .events = POLLIN };
}

static void forget_ended(Watch* watch) {
    for (size_t i = watch->count - 1; i > 0; i--) {
        if (watch->events[i].revents != 0) {
            close(watch->events[i].fd);
            watch->events[i] = watch->events[--watch->count];
        }
    }
}

static void watch_until_closed(Watch* watch) {
    for (;;) {
        if (poll(watch->events, watch->count, -1) < 0) {
            continue;
        }
        forget_ended(watch);
        if (watch->events[0].revents == 0) {
            continue;
        }
        char byte;
        int pidfd;
        if (receive_with_descriptor(watch->events[0].fd, &byte, sizeof(byte), &pidfd) == 0) {
            return;
        }
        if (pidfd >= 0) {
            watch_descriptor(watch, pidfd);
        }
    }
}

__attribute__((noreturn)) static void become_warden(int socket) {
    /* What ends the parent's process group must not end this one. */
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    setsid();
    prctl(PR_SET_NAME, "vm-warden");
    dup2(socket, STDIN_FILENO);
    close_from(STDIN_FILENO + 1);

    Watch watch = { 0 };
    watch_descriptor(&watch, STDIN_FILENO);
    watch_until_closed(&watch);
    for (size_t i = 1; i < watch.count; i++) {
        syscall(SYS_pidfd_send_signal, watch.events[i].fd, SIGKILL, NULL, 0);
    }
    _exit(0);
}

bool warden_start(Warden* warden, Error* error) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        return fail_system(error, "cannot make a socket");
    }
    *warden = (Warden){ .pid = fork(), .socket = ends[0] };
    if (warden->pid == 0) {
        become_warden(ends[1]);
    } else if (warden->pid < 0) {
        fail_system(error, "cannot start a process");
        close(ends[0]);
    }
    close(ends[1]);
    return warden->pid > 0;
}

bool warden_add(const Warden* warden, int pidfd, Error* error) {
    if (!send_with_descriptor(warden->socket, "", 1, pidfd)) {
        return fail_system(error, "cannot reach the warden, process %d", warden->pid);
    }
    return true;
}

void warden_stop(const Warden* warden) {
    shutdown(warden->socket, SHUT_WR);
    waitpid(warden->pid, NULL, 0);
}
