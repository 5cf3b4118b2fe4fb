/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_HANDSHAKE_H
#define JCRAC_HANDSHAKE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "pages/fault_server.h"
#include "util/error.h"

/* What Firecracker sends to the handler of its page faults. doc/vm-reference.md describes it. */

#define HANDSHAKE_MAX_BYTES (64 << 10)

typedef struct {
    Region* regions;
    size_t count;
    int faults;    /* the userfaultfd, or -1 */
    bool is_empty; /* whether the peer has closed the connection without a byte */
} Handshake;

/* Close it even if this fails. */
bool handshake_receive(Handshake* handshake, int connection, uint64_t memory_size, Error* error);
void handshake_close(Handshake* handshake);

/* Adds the regions of a text. If this fails, it tells whether more text could mend that. */
bool handshake_parse(Handshake* handshake, const char* text, size_t length, uint64_t memory_size, bool* is_unfinished,
                     Error* error);

/* For one region. */
bool handshake_send(const Handshake* handshake, int connection, Error* error);

#endif
