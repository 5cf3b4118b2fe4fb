/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "process/lifeline.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/proc_files.h"
#include "util/strings_list.h"
#include "vm/monitor.h"

/* The line lists its pid in each namespace, with its own last. */
static bool is_first_of_namespace(int pidfd) {
    OWNED char* path = format_text("/proc/self/fdinfo/%d", pidfd);
    OWNED char* pids = read_line_after(path, "NSpid:");
    return ends_with(pids, "\t1");
}

bool monitor_open(Monitor* monitor, int connection, Error* error) {
    struct ucred peer = { 0 };
    getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) });
    /* A monitor may close its connection, and run on. */
    *monitor = (Monitor){ .pid = peer.pid,
                          .pidfd = (int) syscall(SYS_pidfd_open, peer.pid, 0),
                          .can_kill = peer.pid > 0 && kill(peer.pid, 0) == 0,
                          .lifeline = { { -1, -1 } } };
    if (!lifeline_open(&monitor->lifeline, error)) {
        return false;
    }
    if (!monitor->can_kill) {
        return true;
    }
    if (is_first_of_namespace(monitor->pidfd)) {
        /* Firecracker handles this signal, and exits, unless the thread that gets it waits for a page in the kernel. */
        return lifeline_tie_with(&monitor->lifeline, peer.pid, SIGHUP, error);
    }
    return lifeline_tie(&monitor->lifeline, peer.pid, error);
}

void monitor_kill(const Monitor* monitor) {
    syscall(SYS_pidfd_send_signal, monitor->pidfd, SIGKILL, NULL, 0);
    lifeline_cut(&monitor->lifeline);
    close(monitor->pidfd);
}

void monitor_spare(const Monitor* monitor) {
    lifeline_tie(&monitor->lifeline, 0, IGNORE_ERROR);
    lifeline_cut(&monitor->lifeline);
    close(monitor->pidfd);
}
