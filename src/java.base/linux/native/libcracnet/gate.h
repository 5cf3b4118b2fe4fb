/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_GATE_H
#define CRAC_GATE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/socket.h>

/*
 * Under CRaCCache, no client from outside may reach a JVM before its image is taken. So each listener that the
 * application opens gets a stand-in under its descriptor, and the clients wait in the real one. The JVM's own
 * connections are led to the stand-in. The application sees the real address all the while.
 */

/* From now on the first listener waits for a decision. */
void gate_arm(void);
/* Returns when there is such a listener. */
void gate_await_listener(void);
void gate_decide(bool holds);

/* The port of each listener that is held and has one, followed by that of its stand-in. Returns how many it has set. */
size_t gate_ports(int* ports, size_t room);
/* How many listeners are held, and still open. */
size_t gate_count(void);

/* Why traffic may have passed the gate, or NULL. */
const char* gate_find_leak(void);

/* For a checkpoint: a listener that its callbacks close keeps its clients, for the next one with that address. */
void gate_keep_closed(void);

/* The real listener for a stand-in's descriptor, or else that descriptor. */
int gate_behind(int fd);
/* Whether a descriptor is one by which a real listener is kept. */
bool gate_owns(int fd);

/* Both let the clients in. Only after the first, and only if it comes first, is the image free of them. */
void gate_open_after_dump(void);
void gate_open(void);
bool gate_was_shut_for_dump(void);

/* Whether a listener that was closed still waits for its successor. */
bool gate_has_closed(void);
/* Opens it, and forgets all. In a copy the application has real listeners already. */
void gate_end(bool is_copy);

/* In the place of the C library's functions. The first returns false if the socket has still to be bound. */
bool gate_bind(int fd, const struct sockaddr_storage* address);
int gate_listen(int fd, int backlog);
int gate_connect(int fd, const struct sockaddr* address, socklen_t length);
int gate_getsockname(int fd, struct sockaddr* address, socklen_t* length);
int gate_setsockopt(int fd, int level, int name, const void* value, socklen_t length);

#endif
