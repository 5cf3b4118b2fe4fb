/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_DESCENDANTS_H
#define JCRAC_DESCENDANTS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* The processes below this one. It must be a subreaper, so that a daemon stays among them. */

typedef struct {
    pid_t* pids;
    size_t count;
} Pids;

/* Those that have not ended. The caller frees the array. */
Pids descendants_list(void);

/* Reaps the children that have ended, and notes the status of one. Returns whether any is left. */
bool descendants_reap(pid_t watched, int* status);

/* Asks them to end, kills those that do not, and returns when none is left. */
void descendants_end(void);

/*
 * Runs a function in a process of its own, and returns its status. Then, or when this process
 * is interrupted or killed, all that it has started is ended, and clean_up runs.
 */
int descendants_keep(int (*work)(const void* context), void (*clean_up)(const void* context), const void* context);

#endif
