/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_STAND_IN_LISTENERS_H
#define CRAC_STAND_IN_LISTENERS_H

#include <stdbool.h>
#include <sys/types.h>

/* A stand-in is a listener on loopback that nobody calls. An application that has one accepts no client. */

/* Returns -1 if it fails. */
int stand_in_open(void);

/* A thread that is in accept or poll stays with the old socket, until a signal makes it start that call again. */
bool stand_in_restart_calls(void);

/* 0 if the descriptor is no socket. */
ino_t stand_in_socket_inode(int fd);

/* Calls a function with the number of each entry in a directory of /proc. */
void for_each_numbered(const char* directory, void (*visit)(int number, void* context), void* context);

#endif
