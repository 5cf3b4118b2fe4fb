/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_LIFELINE_H
#define JCRAC_LIFELINE_H

#include <stdbool.h>
#include <sys/types.h>

#include "util/error.h"

/* Has the kernel kill another process when this one ends, however that happens. The other holds nothing for it. */
typedef struct {
    int ends[2];
} Lifeline;

bool lifeline_open(Lifeline* lifeline, Error* error);

/* A child that has not executed a program yet may tie itself. A pid of 0 unties it. */
bool lifeline_tie(const Lifeline* lifeline, pid_t pid, Error* error);

/* The first process of a pid namespace gets only a signal that it handles in this way, and so never SIGKILL. */
bool lifeline_tie_with(const Lifeline* lifeline, pid_t pid, int signal, Error* error);

/* Kills the process, if it still lives. */
void lifeline_cut(const Lifeline* lifeline);

#endif
