/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_LISTEN_H
#define CRAC_LISTEN_H

#include <netinet/in.h>
#include <stdbool.h>
#include <sys/socket.h>

#include "crac_protocol.h"

/* -XX:CRaCListen and inherited sockets. The engine and jcrac compile this too. */

/* One entry of the flag's list. */
typedef struct {
    int from; /* the port that the application asks for; -1 if the entry is malformed */
    int port; /* -1 to keep it */
    bool shared, has_address;
    struct in6_addr address; /* IPv4 in its mapped form */
    const char* text;
    int length;
} CracMove;

/* Takes the next entry off a list, which may be NULL. */
bool crac_listen_next(const char** rest, CracMove* move);

/* The first entry that is malformed, and its length, or NULL. */
const char* crac_listen_find_malformed(const char* moves, int* length);

/* The value of an option at the level of SOL_SOCKET, or -1. */
int crac_socket_option(int fd, int name);

/* The port of an IP address, or -1. */
int crac_listen_port(const struct sockaddr_storage* address);
void crac_listen_set_port(struct sockaddr_storage* address, int port);

/* Zeros if the descriptor is no socket. */
struct sockaddr_storage crac_listen_bound_address(int fd);

/* Whether the same clients reach two IP addresses, each with its port. */
bool crac_listen_is_same(const struct sockaddr_storage* first, const struct sockaddr_storage* second);

/* Applies the entries for a port to an address, and to the socket that is about to be bound. Sets errno when it fails.
 */
bool crac_listen_move(const char* moves, int from, int fd, struct sockaddr_storage* address);

/* Where the entries lead a listener that has this numeric host and port, and had asked for that port. */
struct sockaddr_storage crac_listen_plan_address(const char* moves, const char* host, int port, int asked);

/* How many sockets systemd, or what imitates it, has passed to this process. */
int crac_listen_count_inherited(void);

/* Makes a descriptor refer to another socket, with its own flags and in the same epoll sets. */
bool crac_listen_replace(int fd, int other);

/* If an inherited socket has that address and port, puts it in the place of an unbound one. */
bool crac_listen_take_inherited(const CracListen* plan, int fd, const struct sockaddr_storage* address);

#endif
