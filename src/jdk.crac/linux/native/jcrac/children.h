/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_CHILDREN_H
#define JCRAC_CHILDREN_H

#include <stdbool.h>
#include <sys/types.h>

/* The java command of the JDK that this program belongs to. */
char* java_path(void);

/*
 * Starts a program, which is killed if this one ends first. With an output
 * descriptor, that is its stdout and stderr. Returns its pid, or -1.
 */
pid_t child_start(char** command, int output);

/* Whether it has ended, and then its status as a shell would give it. */
bool child_ended(pid_t pid, bool wait, int* status);

#endif
