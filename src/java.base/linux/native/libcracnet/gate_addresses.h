/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_GATE_ADDRESSES_H
#define CRAC_GATE_ADDRESSES_H

#include <stdbool.h>
#include <sys/socket.h>

/* The addresses of the gate's listeners: IP or Unix. */
typedef struct {
    struct sockaddr_storage storage;
    socklen_t length;
} Address;

Address address_of(int fd);

/* A listener that nobody calls, and whose clients an application takes for those of this address. Or -1. */
int address_open_stand_in(const Address* listener);

/* Whether a connection from this host to the first address would reach a listener on the second. */
bool address_reaches(const Address* asked, const Address* listener);

/* A stand-in's address, as a socket of that family connects to it. */
Address address_for_family(const Address* stand_in, int family);

#endif
