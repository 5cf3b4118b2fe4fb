/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_GUEST_H
#define JCRAC_GUEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "pages/fault_server.h"
#include "pages/page_stream.h"
#include "util/error.h"
#include "vm/handshake.h"
#include "vm/recording.h"

/* The memory of one machine. One thread fills it and hears of its balloon, so no page comes back after it was removed.
 */
typedef struct {
    FaultServer server;
    const PageSource* source;
    const Handshake* handshake;
    const Recording* ahead; /* what to load before it is asked for */
    Recording* recording;   /* where to note the first faults, or NULL */
    /* The rest is guest.c's own. */
    uint8_t *removed, *filled; /* a bit for each page of the memory file */
    char* buffer;
    size_t loaded_ahead;
} Guest;

void guest_open(Guest* guest);
void guest_close(Guest* guest);

/* Whether the monitor's memory is gone. */
bool guest_has_ended(const Handshake* handshake);

/*
 * Returns true when the monitor has ended, when stop can be read, or when the time is up.
 * The time and the monitor's pidfd may be -1.
 */
bool guest_serve(Guest* guest, int monitor, int stop, int64_t until_millis, Error* error);

/* For a machine that cannot be killed: until then, each of its faults gets SIGBUS, where the kernel can do that. */
void guest_poison(const Handshake* handshake, int monitor, int stop);

/* Has the kernel read what a recording needs of the file. */
void guest_read_ahead(const PageSource* source, const Recording* recording);

#endif
