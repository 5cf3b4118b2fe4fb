/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_MONITOR_H
#define JCRAC_MONITOR_H

#include <stdbool.h>
#include <sys/types.h>

#include "process/lifeline.h"
#include "util/error.h"

/* The process that runs a machine, and the means to end it. */
typedef struct {
    pid_t pid; /* 0 if this pid namespace does not see it */
    int pidfd; /* or -1 */
    bool can_kill;
    Lifeline lifeline;
} Monitor;

/* Ties the peer of a connection to this process. Kill or spare it even if this fails. */
bool monitor_open(Monitor* monitor, int connection, Error* error);

/* Both close it. */
void monitor_kill(const Monitor* monitor);
void monitor_spare(const Monitor* monitor);

#endif
