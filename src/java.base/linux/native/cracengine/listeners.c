/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "listeners.h"

/* Where the last entry for a port leads. */
static int target_of(const char* moves, int from, int unmoved) {
    for (CracMove move; crac_listen_next(&moves, &move); ) {
        unmoved = move.from == from && move.port >= 0 ? move.port : unmoved;
    }
    return unmoved;
}

static int source_of(const char* moves, int port) {
    const char* rest = moves;
    for (CracMove move; crac_listen_next(&rest, &move); ) {
        if (target_of(moves, move.from, -1) == port) {
            return move.from;
        }
    }
    return port;
}

void listeners_describe(Manifest* manifest, const Message* request) {
    const char* field;
    for (size_t i = 0; (field = message_next(request, CRAC_KEY_LISTENER, &i)) != NULL; ) {
        Listener* listener = APPEND(manifest->listeners, manifest->listener_count);
        sscanf(field, "%15s %" SCNu64 " %" SCNu64 " %ms", listener->kind, &listener->chosen, &listener->port, &listener->address);
        listener->asked = (uint64_t) source_of(message_last(request, CRAC_KEY_LISTEN, NULL), (int) listener->port);
    }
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
        int own = moved ? target_of(listeners->plan.moves, (int) each->asked, (int) each->port) : (int) each->asked;
        if (own == port) {
            return true;
        }
        known &= each->chosen != 0;
        *ports = format_text("%s%s%d", *ports, **ports != '\0' ? ", " : "", own);
    }
    return known;
}

static bool check_inherited(const Listeners* listeners, int fd) {
    struct sockaddr_storage address = { 0 };
    char* ports;
    if (getsockname(fd, (struct sockaddr*) &address, &(socklen_t) { sizeof(address) }) != 0 || crac_listen_port(&address) <= 0) {
        return problem("descriptor %d of LISTEN_FDS is not a socket that is bound to a port", fd);
    }
    int port = crac_listen_port(&address);
    return is_known(listeners, port, true, &ports)
        || problem("LISTEN_FDS has a socket on port %d, and the copy would listen on %s; join them with "
                   "-XX:CRaCListen=PORT=%d", port, ports, port);
}

bool listeners_plan(Listeners* listeners, const Manifest* manifest, Handover* handover) {
    *listeners = (Listeners) { .manifest = manifest };
    const char* list;
    for (size_t i = 0; (list = message_next_option(handover->message, CRAC_LISTEN_OPTION, &i)) != NULL; ) {
        listeners->plan.moves = format_text("%s,%s", listeners->plan.moves != NULL ? listeners->plan.moves : "", list);
        char* ports;
        for (CracMove move; crac_listen_next(&list, &move); ) {
            if (!is_known(listeners, move.from, false, &ports)) {
                return problem("-XX:CRaCListen moves port %d, and the application listens on %s", move.from, ports);
            }
        }
    }

    int count = crac_listen_count_inherited();
    if (count > CRAC_MAX_INHERITED) {
        return problem("LISTEN_FDS has more than %d sockets", CRAC_MAX_INHERITED);
    }
    for (int i = 0; i < count; i++) {
        if (!check_inherited(listeners, CRAC_FIRST_INHERITED + i)) {
            return false;
        }
    }
    handover->floor = MAX(handover->floor, CRAC_FIRST_INHERITED + count);
    for (CracListen* plan = &listeners->plan; plan->inherited_count < count; plan->inherited_count++) {
        int fd = handover_descriptor(handover, CRAC_KEY_INHERITED, CRAC_FIRST_INHERITED + plan->inherited_count);
        if ((plan->inherited[plan->inherited_count] = fd) < 0) {
            return false;
        }
    }
    return true;
}

int listeners_give_back(const Message* message) {
    int next = CRAC_FIRST_INHERITED;
    const char* fd;
    for (size_t i = 0; (fd = message_next(message, CRAC_KEY_INHERITED, &i)) != NULL; ) {
        dup2(atoi(fd), next++);
    }
    return MAX(next, CRAC_FIRST_INHERITED + crac_listen_count_inherited());
}
