/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_CHILDREN_H
#define JCRAC_CHILDREN_H

#include <stdbool.h>
#include <sys/types.h>

#include "util/error.h"
#include "util/message.h"

/* The java command of this JDK. */
char* java_path(void);

/*
 * Starts a program, which is killed if this one ends first. With an output
 * descriptor, that is its stdout and stderr. Returns its pid, or -1.
 */
pid_t child_start(char** command, int output, Error* error);
/* The same under a keeper, which ends it more gently. */
pid_t child_start_kept(char** command, int output, Error* error);

/* These return only with an error. */
bool become(char** command, Error* error);
/* The options end with NULL. The message is for the engine, and may be NULL. */
bool become_restore(const char* directory, char** options, const Message* message, Error* error);

/* Starts a restore as a child. It gets the variables of this process, unless others are given. */
pid_t child_start_restore(char** command, char** variables, const Message* message, int output, bool is_kept,
                          Error* error);

int shell_status(int wait_status);

/* Whether it has ended, and then its status as a shell would give it. */
bool child_ended(pid_t pid, bool wait, int* status);

/* Children get no socket that is opened from now on. Java opens its own without close-on-exec. */
void children_keep_only_present_sockets(void);

#endif
