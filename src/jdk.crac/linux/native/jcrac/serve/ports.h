/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_PORTS_H
#define JCRAC_PORTS_H

#include <stdbool.h>

#include "crac_protocol.h"
#include "image/manifest.h"
#include "util/error.h"

/* The sockets on which the copies of an image listen. */
typedef struct {
    int fds[CRAC_MAX_INHERITED];
    int count;
} Ports;

/* Takes those from LISTEN_FDS, and binds the others, where CRaCListen among the options moves them. */
bool ports_open(Ports* ports, const Manifest* manifest, char** java_options, Error* error);

/* Gives them room for all who come while no copy runs. The application has set a backlog of its own. */
void ports_widen(const Ports* ports);

/* Whether a connection waits to be accepted. */
bool ports_have_waiting(const Ports* ports);

/* Whether any connection has come since the last call, even if it was accepted at once. */
bool ports_had_connection(void);

/* In a child: passes them on as LISTEN_FDS. Returns the new number of another descriptor that the program is to get. */
int ports_pass(const Ports* ports, int other);

#endif
