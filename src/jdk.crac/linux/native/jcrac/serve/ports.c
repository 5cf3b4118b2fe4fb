/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <netdb.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "crac_listen.h"
#include "crac_protocol.h"
#include "image/manifest.h"
#include "process/service.h"
#include "serve/ports.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/strings_list.h"

#define PORT_PATIENCE_MS 5000

static char* moves_among(char** options) {
    char* moves = copy_text("");
    for (; *options != NULL; options++) {
        if (starts_with(*options, CRAC_LISTEN_OPTION)) {
            append_text(&moves, ",%s", *options + strlen(CRAC_LISTEN_OPTION));
        }
    }
    return moves;
}

static bool is_inherited(const Ports* ports, int inherited, const struct sockaddr_storage* address, bool any_host) {
    for (int i = 0; i < inherited; i++) {
        struct sockaddr_storage bound = crac_listen_bound_address(ports->fds[i]);
        if (any_host ? crac_listen_port(&bound) == crac_listen_port(address) : crac_listen_is_same(&bound, address)) {
            return true;
        }
    }
    return false;
}

/* The copy of a serve that was killed holds the port until the kernel has freed its memory. */
static bool bind_and_listen(int fd, const struct sockaddr_storage* address) {
    for (int64_t began = now_millis(); bind(fd, (const struct sockaddr*) address, sizeof(*address)) != 0;
         usleep(10000)) {
        if (errno != EADDRINUSE || now_millis() - began >= PORT_PATIENCE_MS) {
            return false;
        }
    }
    return listen(fd, 1) == 0;
}

/* As Java does, it takes an IPv6 socket for an IPv4 address too, unless the host has none. */
static int make_socket(const Listener* listener, struct sockaddr_storage* address) {
    bool is_ipv4 = strchr(listener->address, ':') == NULL;
    int fd = strcmp(listener->address, "0.0.0.0") == 0 ? -1 : socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);
    OWNED char* host = NULL;
    if (fd >= 0) {
        host = format_text(is_ipv4 ? "::ffff:%s" : "%s", listener->address);
    } else {
        host = copy_text(strcmp(listener->address, "0:0:0:0:0:0:0:0") == 0 ? "0.0.0.0" : listener->address);
        fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    }
    struct addrinfo* found;
    if (getaddrinfo(host, NULL, &(struct addrinfo){ .ai_flags = AI_NUMERICHOST }, &found) == 0) {
        memcpy(address, found->ai_addr, found->ai_addrlen);
        freeaddrinfo(found);
    }
    crac_listen_set_port(address, (int) listener->port);
    setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){ 0 }, sizeof(int));
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
    return fd;
}

static bool add_listener(Ports* ports, int inherited, const Listener* listener, const char* moves, Error* error) {
    struct sockaddr_storage address = { 0 };
    int fd = make_socket(listener, &address);
    bool moved = crac_listen_move(moves, (int) listener->asked, fd, &address);
    int port = crac_listen_port(&address);
    if (is_inherited(ports, inherited, &address, false)) {
        return close(fd) == 0;
    }
    if (is_inherited(ports, inherited, &address, true)) {
        return fail(
            error,
            "LISTEN_FDS has port %d on another address than %s, where the application listens; pass a socket on "
            "that one, or move it with -XX:CRaCListen=%" PRIu64 "=ADDRESS:%d",
            port, listener->address, listener->asked, port);
    }
    if (ports->count == CRAC_MAX_INHERITED) {
        return fail(error, "the application has more than %d ports", CRAC_MAX_INHERITED);
    }
    if (!moved || !bind_and_listen(fd, &address)) {
        fail_system(error, "cannot listen on port %d", port);
        return error_wrap(error, "%s; -XX:CRaCListen=%" PRIu64 "=[ADDRESS:]PORT moves it", error_text(error),
                          listener->asked);
    }
    ports->fds[ports->count++] = fd;
    return true;
}

static sigset_t only_sigio(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGIO);
    return set;
}

/* A poll would miss a connection that the copy accepts first. A blocked signal stays pending, and wakes nobody. */
static void watch_connections(const Ports* ports) {
    sigset_t set = only_sigio();
    sigprocmask(SIG_BLOCK, &set, NULL);
    for (int i = 0; i < ports->count; i++) {
        fcntl(ports->fds[i], F_SETFD, FD_CLOEXEC);
        fcntl(ports->fds[i], F_SETOWN, getpid());
        fcntl(ports->fds[i], F_SETFL, fcntl(ports->fds[i], F_GETFL) | O_ASYNC);
    }
}

bool ports_open(Ports* ports, const Manifest* manifest, char** java_options, Error* error) {
    int inherited = crac_listen_count_inherited(), wanted = 0;
    if (inherited > CRAC_MAX_INHERITED) {
        return fail(error, "LISTEN_FDS has more than %d sockets", CRAC_MAX_INHERITED);
    }
    for (ports->count = 0; ports->count < inherited; ports->count++) {
        int fd = CRAC_FIRST_INHERITED + ports->count;
        ports->fds[ports->count] = fd;
        struct sockaddr_storage bound = crac_listen_bound_address(fd);
        if (crac_listen_port(&bound) <= 0 || listen(fd, 1) != 0) {
            return fail(error, "descriptor %d of LISTEN_FDS is not a TCP socket that can listen", fd);
        }
    }
    OWNED char* moves = moves_among(java_options);
    for (const Listener* each = manifest->listeners; each < manifest->listeners + manifest->listener_count; each++) {
        if (each->chosen) {
            continue;
        }
        if (strcmp(each->kind, "tcp") != 0) {
            service_log("UDP port %" PRIu64 " is only open while a copy runs, and wakes none", each->port);
        } else if (add_listener(ports, inherited, each, moves, error)) {
            wanted++;
        } else {
            return false;
        }
    }
    watch_connections(ports);
    ports_widen(ports);
    if (wanted <= 0) {
        return fail(error,
                    "the image has no listener: its application was not listening on a TCP port of its own choice "
                    "when the checkpoint was asked for");
    }
    return true;
}

void ports_widen(const Ports* ports) {
    for (int i = 0; i < ports->count; i++) {
        listen(ports->fds[i], INT_MAX);
    }
}

bool ports_have_waiting(const Ports* ports) {
    bool waiting = false;
    for (int i = 0; !waiting && i < ports->count; i++) {
        waiting = poll(&(struct pollfd){ .fd = ports->fds[i], .events = POLLIN }, 1, 0) > 0;
    }
    return waiting;
}

bool ports_had_connection(void) {
    sigset_t set = only_sigio();
    return sigtimedwait(&set, NULL, &(struct timespec){ 0 }) == SIGIO;
}

int ports_pass(const Ports* ports, int other) {
    int end = CRAC_FIRST_INHERITED + ports->count, raised[CRAC_MAX_INHERITED];
    other = fcntl(other, F_DUPFD, end);
    for (int i = 0; i < ports->count; i++) {
        raised[i] = fcntl(ports->fds[i], F_DUPFD_CLOEXEC, end);
    }
    for (int i = 0; i < ports->count; i++) {
        dup2(raised[i], CRAC_FIRST_INHERITED + i);
    }
    setenv("LISTEN_FDS", format_text("%d", ports->count), true);
    setenv("LISTEN_PID", format_text("%d", getpid()), true);
    unsetenv("LISTEN_FDNAMES");
    return other;
}
