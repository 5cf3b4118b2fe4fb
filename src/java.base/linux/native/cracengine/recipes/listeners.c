/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "crac_listen.h"
#include "crac_protocol.h"
#include "cracimage.h"
#include "image/manifest.h"
#include "recipes/listeners.h"
#include "restore/plan.h"
#include "util/allocation.h"
#include "util/error.h"
#include "util/message.h"

int listeners_target_of(const char* moves, int from, int unmoved) {
    for (CracMove move; crac_listen_next(&moves, &move);) {
        if (move.from == from && move.port >= 0) {
            unmoved = move.port;
        }
    }
    return unmoved;
}

int listeners_asked_port(const Listeners* listeners, int port) {
    for (size_t i = 0; i < listeners->manifest->listener_count; i++) {
        if (listeners->manifest->listeners[i].port == (uint64_t) port) {
            return (int) listeners->manifest->listeners[i].asked;
        }
    }
    return port;
}

/* An application that has not listened yet may do so on any port. */
static bool is_known(const Listeners* listeners, int port, bool moved, char** ports) {
    const Manifest* manifest = listeners->manifest;
    bool known = true;
    *ports = "";
    for (const Listener* each = manifest->listeners; each < manifest->listeners + manifest->listener_count; each++) {
        int own =
            moved ? listeners_target_of(listeners->plan.moves, (int) each->asked, (int) each->port) : (int) each->asked;
        if (own == port) {
            return true;
        }
        known &= each->chosen != 0;
        *ports = format_text("%s%s%d", *ports, **ports != '\0' ? ", " : "", own);
    }
    return known;
}

static size_t count_listeners_at(const Listeners* listeners, const struct sockaddr_storage* address) {
    const Manifest* manifest = listeners->manifest;
    size_t count = 0;
    for (const Listener* each = manifest->listeners; each < manifest->listeners + manifest->listener_count; each++) {
        struct sockaddr_storage own =
            crac_listen_plan_address(listeners->plan.moves, each->address, (int) each->port, (int) each->asked);
        count += crac_listen_is_same(&own, address);
    }
    return count;
}

static size_t count_inherited_at(int last, const struct sockaddr_storage* address) {
    size_t count = 0;
    for (int fd = CRAC_FIRST_INHERITED; fd <= last; fd++) {
        struct sockaddr_storage bound = crac_listen_bound_address(fd);
        count += crac_socket_option(fd, SO_TYPE) == crac_socket_option(last, SO_TYPE)
                 && crac_listen_is_same(&bound, address);
    }
    return count;
}

static bool has_fixed_port(const Manifest* manifest) {
    for (size_t i = 0; i < manifest->listener_count; i++) {
        if (!manifest->listeners[i].chosen) {
            return true;
        }
    }
    return false;
}

static bool check_inherited(const Listeners* listeners, int fd, Error* error) {
    struct sockaddr_storage address = crac_listen_bound_address(fd);
    int port = crac_listen_port(&address);
    char* ports;
    if (port <= 0) {
        return fail(error, "descriptor %d of LISTEN_FDS is not a socket that is bound to a port", fd);
    }
    if (!is_known(listeners, port, true, &ports)) {
        return fail(error,
                    "LISTEN_FDS has a socket on port %d, and the copy would listen on %s; join them with "
                    "-XX:CRaCListen=PORT=%d",
                    port, ports, port);
    }
    char host[NI_MAXHOST] = "";
    getnameinfo((struct sockaddr*) &address, sizeof(address), host, sizeof(host), NULL, 0, NI_NUMERICHOST);
    const char* name = format_text(address.ss_family == AF_INET6 ? "[%s]:%d" : "%s:%d", host, port);
    size_t takers = count_listeners_at(listeners, &address);
    if (takers == 0 && has_fixed_port(listeners->manifest)) {
        return fail(error,
                    "LISTEN_FDS has a socket on %s, and the application listens on another address; pass a socket on "
                    "that one, or move it with -XX:CRaCListen=PORT=%s",
                    name, name);
    }
    if (count_inherited_at(fd, &address) > MAX(takers, 1)) {
        return fail(error,
                    "LISTEN_FDS has a second socket for %s, which no listener would serve; pass one, for IPv4 and "
                    "IPv6 together",
                    name);
    }
    return true;
}

bool listeners_plan(Listeners* listeners, RestorePlan* restore, Error* error) {
    *listeners = (Listeners){ .manifest = image_manifest(restore->image) };
    const char* list;
    for (size_t i = 0; (list = message_next_option(restore->message, CRAC_LISTEN_OPTION, &i)) != NULL;) {
        listeners->plan.moves = format_text("%s,%s", listeners->plan.moves != NULL ? listeners->plan.moves : "", list);
        char* ports;
        for (CracMove move; crac_listen_next(&list, &move);) {
            if (!is_known(listeners, move.from, false, &ports)) {
                return fail(error, "-XX:CRaCListen moves port %d, and the application listens on %s", move.from, ports);
            }
        }
    }

    int count = crac_listen_count_inherited();
    if (count > CRAC_MAX_INHERITED) {
        return fail(error, "LISTEN_FDS has more than %d sockets", CRAC_MAX_INHERITED);
    }
    for (int i = 0; i < count; i++) {
        if (!check_inherited(listeners, CRAC_FIRST_INHERITED + i, error)) {
            return false;
        }
    }
    restore->floor = MAX(restore->floor, CRAC_FIRST_INHERITED + count);
    for (CracListen* plan = &listeners->plan; plan->inherited_count < count; plan->inherited_count++) {
        int fd = plan_give(restore, CRAC_KEY_INHERITED, CRAC_FIRST_INHERITED + plan->inherited_count, error);
        if (fd < 0) {
            return false;
        }
        plan->inherited[plan->inherited_count] = fd;
    }
    return true;
}

int listeners_give_back(const Message* message) {
    int next = CRAC_FIRST_INHERITED;
    const char* fd;
    for (size_t i = 0; (fd = message_next(message, CRAC_KEY_INHERITED, &i)) != NULL;) {
        dup2(atoi(fd), next++);
    }
    return MAX(next, CRAC_FIRST_INHERITED + crac_listen_count_inherited());
}
