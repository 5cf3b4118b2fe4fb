/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_WARDEN_H
#define JCRAC_WARDEN_H

#include <stdbool.h>
#include <sys/types.h>

#include "util/error.h"

/*
 * A child that outlives this process, to kill those that it was given. Unlike a lifeline's SIGKILL,
 * its own reaches the first process of a pid namespace, which Firecracker can be under its jailer.
 */
typedef struct {
    pid_t pid;
    int socket;
} Warden;

/* Call it while there is one thread. */
bool warden_start(Warden* warden, Error* error);

/* Any thread may call it. The caller keeps its descriptor. */
bool warden_add(const Warden* warden, int pidfd, Error* error);

/* Has it kill them now, and waits for its end. */
void warden_stop(const Warden* warden);

#endif
