/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_PROBE_H
#define JCRAC_PROBE_H

#include <netdb.h>
#include <stdbool.h>

/* A URL that build asks: http://HOST[:PORT][/PATH], or tcp://HOST:PORT for a server that only has to accept. */
typedef struct {
    const char* url;
    struct addrinfo* addresses;
    int port;
    char* request;          /* NULL for tcp */
} Probe;

bool probe_parse(Probe* probe, const char* url);

/* Whether anything accepts a connection there. */
bool probe_connects(const Probe* probe);

/*
 * Asks once, on a new connection, and reads the whole answer. It counts if it is a
 * success, a redirection, or a demand for credentials. Otherwise the problem is what came.
 */
bool probe_answers(const Probe* probe, int patience_seconds);

#endif
