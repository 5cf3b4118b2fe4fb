/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "monitor.h"

/* The line lists its pid in each namespace, with its own last. */
static bool is_first_of_namespace(int pidfd) {
    char line[512];
    snprintf(line, sizeof(line), "/proc/self/fdinfo/%d", pidfd);
    FILE* facts = fopen(line, "re");
    if (facts == NULL) {
        return false;
    }
    bool is_first = false;
    while (fgets(line, sizeof(line), facts) != NULL) {
        if (strncmp(line, "NSpid:", strlen("NSpid:")) == 0) {
            is_first = strstr(line, "\t1\n") != NULL;
        }
    }
    fclose(facts);
    return is_first;
}

bool monitor_open(Monitor* monitor, int connection) {
    struct ucred peer = { 0 };
    getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t) { sizeof(peer) });
    /* A monitor may close its connection, and run on. */
    *monitor = (Monitor) { .pid = peer.pid, .pidfd = (int) syscall(SYS_pidfd_open, peer.pid, 0),
                           .can_kill = peer.pid > 0 && kill(peer.pid, 0) == 0, .lifeline = { { -1, -1 } } };
    if (!lifeline_open(&monitor->lifeline)) {
        return false;
    } else if (!monitor->can_kill) {
        return true;
    } else if (is_first_of_namespace(monitor->pidfd)) {
        /* Firecracker handles this signal, and exits, unless the thread that gets it waits for a page in the kernel. */
        return lifeline_tie_with(&monitor->lifeline, peer.pid, SIGHUP);
    }
    return lifeline_tie(&monitor->lifeline, peer.pid);
}

void monitor_kill(const Monitor* monitor) {
    syscall(SYS_pidfd_send_signal, monitor->pidfd, SIGKILL, NULL, 0);
    lifeline_cut(&monitor->lifeline);
    close(monitor->pidfd);
}

void monitor_spare(const Monitor* monitor) {
    lifeline_tie(&monitor->lifeline, 0);
    lifeline_cut(&monitor->lifeline);
    close(monitor->pidfd);
}
