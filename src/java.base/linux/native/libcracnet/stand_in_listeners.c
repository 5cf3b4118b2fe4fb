/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dirent.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "stand_in_listeners.h"
#include "util/cleanup.h"

#define SIGNAL_PATIENCE_MS 2000

void for_each_numbered(const char* directory, void (*visit)(int number, void* context), void* context) {
    SCOPED(DIR)* all = opendir(directory);
    for (struct dirent* entry; all != NULL && (entry = readdir(all)) != NULL;) {
        if (entry->d_name[0] != '.') {
            visit(atoi(entry->d_name), context);
        }
    }
}

ino_t stand_in_socket_inode(int fd) {
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

int stand_in_open(void) {
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in loopback = { .sin_family = AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
    if (bind(fd, (struct sockaddr*) &loopback, sizeof(loopback)) != 0 || listen(fd, SOMAXCONN) != 0) {
        close(fd);
        return -1;
    }
    return fd;
}

typedef struct {
    int signal;
    int patience_millis;
} Barrier;

static bool is_in_mask(int thread, const char* name, int signal) {
    char line[256];
    uint64_t mask = 0;
    snprintf(line, sizeof(line), "/proc/self/task/%d/status", thread);
    SCOPED(FILE)* status = fopen(line, "re");
    while (status != NULL && fgets(line, sizeof(line), status) != NULL) {
        if (strncmp(line, name, strlen(name)) == 0) {
            mask = strtoull(line + strlen(name), NULL, 16);
        }
    }
    return (mask >> (signal - 1)) & 1;
}

static void interrupt_thread(int thread, void* context) {
    const Barrier* barrier = context;
    if (!is_in_mask(thread, "SigBlk:", barrier->signal)) {
        syscall(SYS_tgkill, getpid(), thread, barrier->signal);
    }
}

static void await_thread(int thread, void* context) {
    Barrier* barrier = context;
    while (is_in_mask(thread, "SigPnd:", barrier->signal) && !is_in_mask(thread, "SigBlk:", barrier->signal)
           && --barrier->patience_millis > 0) {
        usleep(1000);
    }
}

static void do_nothing(int signal) {
}

bool stand_in_restart_calls(void) {
    Barrier barrier = { SIGRTMIN + (SIGRTMAX - SIGRTMIN) / 2, SIGNAL_PATIENCE_MS };
    struct sigaction action;
    while (sigaction(barrier.signal, NULL, &action) == 0 && action.sa_handler != SIG_DFL
           && action.sa_handler != do_nothing) {
        barrier.signal++;
    }
    if (sigaction(barrier.signal, &(struct sigaction){ .sa_handler = do_nothing, .sa_flags = SA_RESTART }, NULL) != 0) {
        return false;
    }
    for_each_numbered("/proc/self/task", interrupt_thread, &barrier);
    for_each_numbered("/proc/self/task", await_thread, &barrier);
    return barrier.patience_millis > 0;
}
