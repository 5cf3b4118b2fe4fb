/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_SERVED_CLIENTS_H
#define CRAC_SERVED_CLIENTS_H

#include <stdbool.h>

/* What the kernel tells about the connections that the application has accepted, whatever their protocol. */

typedef struct {
    int open;
    int at_work;      /* those for whose next bytes the application does not wait, or that it still sends to */
    int requests;     /* those that seem to have one in progress */
    int quiet_millis; /* since the last byte on any connection */
} Clients;

/* What only may be a request in progress counts until it has been silent for the patience. */
Clients served_look_at_clients(int patience_millis);

/* Closes those that have been silent for so long, unless the application is at work for them. It counts the others. */
Clients served_close_idle_clients(int patience_millis, int idle_millis);

#endif
