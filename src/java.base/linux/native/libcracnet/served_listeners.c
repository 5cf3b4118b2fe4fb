/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dlfcn.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crac_listen.h"
#include "crac_protocol.h"
#include "planned_bind.h"
#include "served_listeners.h"
#include "stand_in_listeners.h"

/* The inode of the stand-in for each inherited socket, or 0. */
static ino_t stand_ins[CRAC_MAX_INHERITED];

void served_forget_stand_ins(void) {
    memset(stand_ins, 0, sizeof(stand_ins));
}

/* Both families have it in the same place. */
static in_port_t port_of(int fd) {
    struct sockaddr_in6 address = { 0 };
    getsockname(fd, (struct sockaddr*) &address, &(socklen_t){ sizeof(address) });
    return address.sin6_port;
}

bool served_is_client(int fd) {
    if (crac_socket_option(fd, SO_PROTOCOL) != IPPROTO_TCP || crac_socket_option(fd, SO_ACCEPTCONN) != 0) {
        return false;
    }
    for (int i = 0; i < listen_plan()->inherited_count; i++) {
        if (port_of(listen_plan()->inherited[i]) == port_of(fd)) {
            return true;
        }
    }
    return false;
}

int served_listener_behind(int fd) {
    for (int i = 0; i < listen_plan()->inherited_count; i++) {
        if (stand_ins[i] != 0 && stand_ins[i] == stand_in_socket_inode(fd)) {
            return listen_plan()->inherited[i];
        }
    }
    return fd;
}

typedef struct {
    ino_t inode;
    int replacement, spared;
    bool failed;
} Exchange;

static void exchange_descriptor(int fd, void* context) {
    Exchange* exchange = context;
    if (fd != exchange->spared && stand_in_socket_inode(fd) == exchange->inode) {
        exchange->failed |= !crac_listen_replace(fd, exchange->replacement);
    }
}

static bool put_stand_in(int index) {
    int real = listen_plan()->inherited[index], stand_in = stand_in_open();
    Exchange exchange = { stand_in_socket_inode(real), stand_in, real, stand_in < 0 };
    if (!exchange.failed) {
        stand_ins[index] = stand_in_socket_inode(stand_in);
        for_each_numbered("/proc/self/fd", exchange_descriptor, &exchange);
    }
    close(stand_in);
    return !exchange.failed;
}

bool served_stop_accepting(void) {
    bool stopped = true;
    for (int i = 0; stopped && i < listen_plan()->inherited_count; i++) {
        stopped = crac_socket_option(listen_plan()->inherited[i], SO_ACCEPTCONN) != 1 || put_stand_in(i);
    }
    return stopped && stand_in_restart_calls();
}

void served_accept_again(void) {
    for (int i = 0; i < listen_plan()->inherited_count; i++) {
        if (stand_ins[i] != 0) {
            for_each_numbered("/proc/self/fd", exchange_descriptor,
                              &(Exchange){ stand_ins[i], listen_plan()->inherited[i], -1, false });
            stand_ins[i] = 0;
        }
    }
    stand_in_restart_calls();
}
