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

#include "crac_protocol.h"
#include "served_listeners.h"

#define SIGNAL_PATIENCE_MS 2000

/* Both are found before the first stand-in is made. */
static const CracListen* plan;
static bool (*replace)(int fd, int other);

/* The inode of the stand-in for each inherited socket, or 0. */
static ino_t stand_ins[CRAC_MAX_INHERITED];

void served_for_each(const char* directory, void (*visit)(int number, void* context), void* context) {
    DIR* all = opendir(directory);
    for (struct dirent* entry; all != NULL && (entry = readdir(all)) != NULL; ) {
        if (entry->d_name[0] != '.') {
            visit(atoi(entry->d_name), context);
        }
    }
    if (all != NULL) {
        closedir(all);
    }
}

void served_forget_stand_ins(void) {
    memset(stand_ins, 0, sizeof(stand_ins));
    replace = *(bool (**)(int, int)) dlsym(RTLD_DEFAULT, CRAC_REPLACE_SYMBOL);
    plan = dlsym(RTLD_DEFAULT, CRAC_LISTEN_SYMBOL);
}

static ino_t socket_inode(int fd) {
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

static int option_of(int fd, int name) {
    int value = -1;
    getsockopt(fd, SOL_SOCKET, name, &value, &(socklen_t) { sizeof(value) });
    return value;
}

/* Both families have it in the same place. */
static in_port_t port_of(int fd) {
    struct sockaddr_in6 address = { 0 };
    getsockname(fd, (struct sockaddr*) &address, &(socklen_t) { sizeof(address) });
    return address.sin6_port;
}

bool served_is_client(int fd) {
    if (option_of(fd, SO_PROTOCOL) != IPPROTO_TCP || option_of(fd, SO_ACCEPTCONN) != 0) {
        return false;
    }
    for (int i = 0; i < plan->inherited_count; i++) {
        if (port_of(plan->inherited[i]) == port_of(fd)) {
            return true;
        }
    }
    return false;
}

int served_listener_behind(int fd) {
    for (int i = 0; plan != NULL && i < plan->inherited_count; i++) {
        if (stand_ins[i] != 0 && stand_ins[i] == socket_inode(fd)) {
            return plan->inherited[i];
        }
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
    FILE* status = fopen(line, "re");
    while (status != NULL && fgets(line, sizeof(line), status) != NULL) {
        mask = strncmp(line, name, strlen(name)) == 0 ? strtoull(line + strlen(name), NULL, 16) : mask;
    }
    if (status != NULL) {
        fclose(status);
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

/* A thread that is in accept or poll stays with the old socket, until a signal makes it start that call again. */
static bool restart_system_calls(void) {
    Barrier barrier = { SIGRTMIN + (SIGRTMAX - SIGRTMIN) / 2, SIGNAL_PATIENCE_MS };
    struct sigaction action;
    while (sigaction(barrier.signal, NULL, &action) == 0 && action.sa_handler != SIG_DFL && action.sa_handler != do_nothing) {
        barrier.signal++;
    }
    if (sigaction(barrier.signal, &(struct sigaction) { .sa_handler = do_nothing, .sa_flags = SA_RESTART }, NULL) != 0) {
        return false;
    }
    served_for_each("/proc/self/task", interrupt_thread, &barrier);
    served_for_each("/proc/self/task", await_thread, &barrier);
    return barrier.patience_millis > 0;
}

typedef struct {
    ino_t inode;
    int replacement, spared;
    bool failed;
} Exchange;

static void exchange_descriptor(int fd, void* context) {
    Exchange* exchange = context;
    if (fd != exchange->spared && socket_inode(fd) == exchange->inode) {
        exchange->failed |= !replace(fd, exchange->replacement);
    }
}

static bool put_stand_in(int index) {
    int real = plan->inherited[index], stand_in = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in loopback = { .sin_family = AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
    Exchange exchange = { socket_inode(real), stand_in, real, false };
    exchange.failed = bind(stand_in, (struct sockaddr*) &loopback, sizeof(loopback)) != 0 || listen(stand_in, SOMAXCONN) != 0;
    if (!exchange.failed) {
        stand_ins[index] = socket_inode(stand_in);
        served_for_each("/proc/self/fd", exchange_descriptor, &exchange);
    }
    close(stand_in);
    return !exchange.failed;
}

bool served_stop_accepting(void) {
    bool stopped = true;
    for (int i = 0; stopped && i < plan->inherited_count; i++) {
        stopped = option_of(plan->inherited[i], SO_ACCEPTCONN) != 1 || put_stand_in(i);
    }
    return stopped && restart_system_calls();
}

void served_accept_again(void) {
    for (int i = 0; i < plan->inherited_count; i++) {
        if (stand_ins[i] != 0) {
            served_for_each("/proc/self/fd", exchange_descriptor, &(Exchange) { stand_ins[i], plan->inherited[i], -1, false });
            stand_ins[i] = 0;
        }
    }
    restart_system_calls();
}
