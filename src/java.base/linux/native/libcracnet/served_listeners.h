/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_SERVED_LISTENERS_H
#define CRAC_SERVED_LISTENERS_H

#include <stdbool.h>
#include <stddef.h>

/* The listening sockets that a copy shares with jcrac serve. Connections wait in them while no copy accepts. */

/* Whether a socket is a connection to one of them. */
bool served_is_client(int fd);

/*
 * Gives the application other listeners in their places, on loopback, where it can still connect to itself.
 * If this returns true, it will get no further client.
 */
bool served_stop_accepting(void);

void served_accept_again(void);

/* In a new process, which has none of those stand-ins. */
void served_forget_stand_ins(void);

/* The listener in whose place a descriptor is, or else that descriptor. */
int served_listener_behind(int fd);

#endif
