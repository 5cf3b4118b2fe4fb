/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_HANDOVER_H
#define CRAC_HANDOVER_H

#include <sys/types.h>

#include "message.h"

/* What a restore passes on to CRIU and to the JVM, beside the image. */
typedef struct {
    int floor;              /* above the JVM's own descriptors */
    Strings arguments;      /* for CRIU */
    Message* message;       /* for the JVM */
} Handover;

/*
 * Moves a descriptor to where it survives CRIU, and names it in the message
 * under the key. Returns its new number. Passes on -1, with errno as the problem.
 */
int handover_descriptor(Handover* handover, CracKey key, int fd);

/* Moves a descriptor that only this process needs out of the way of the JVM's. Passes on -1. */
int handover_raise(const Handover* handover, int fd);

/*
 * Like fork. The child ignores signals, ends with this process, and has none of
 * its descriptors but the listed ones. The JVM reaps it.
 */
pid_t handover_fork(Handover* handover, const int* kept, size_t kept_count);

/* Ends those children, when the restore has failed. */
void handover_end_helpers(const Message* message);

#endif
