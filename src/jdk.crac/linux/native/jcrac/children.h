/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_CHILDREN_H
#define JCRAC_CHILDREN_H

#include <stdbool.h>
#include <sys/types.h>

/* The JDK that this program belongs to, and its java command. */
char* jdk_home(void);
char* java_path(void);

/*
 * Starts a program, which is killed if this one ends first. With an output
 * descriptor, that is its stdout and stderr. Returns its pid, or -1.
 */
pid_t child_start(char** command, int output);
/* The same under a keeper, which ends it more gently. */
pid_t child_start_kept(char** command, int output);

/* Becomes a restore with these options, which end with NULL. Returns only with a problem. */
bool become_restore(const char* directory, char** options);

int shell_status(int wait_status);

/* Whether it has ended, and then its status as a shell would give it. */
bool child_ended(pid_t pid, bool wait, int* status);

#endif
