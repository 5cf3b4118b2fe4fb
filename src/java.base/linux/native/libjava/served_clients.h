/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_SERVED_CLIENTS_H
#define CRAC_SERVED_CLIENTS_H

#include <stdbool.h>

/* What the kernel tells about the connections that the application has accepted, whatever their protocol. */

typedef struct {
    int requests;           /* in progress */
    int streams;            /* those among them with traffic in both directions right now */
    int quiet_millis;       /* since the last byte on any connection */
} Clients;

/* What only may be a request in progress counts until it has been silent for the patience. */
Clients served_look_at_clients(int patience_millis);

/* Closes those that have no request in progress and have been quiet for so long. The others count as requests. */
Clients served_close_idle_clients(int patience_millis, int idle_millis);

#endif
