/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_SESSION_H
#define JCRAC_SESSION_H

#include "commands.h"

/* What the steps of a build share. */
typedef struct {
    const Request* request;
    const char* directory;  /* the user's */
    Image staged;           /* in a directory inside that one, until it is proved */
    int log;                /* the output of the command, and of its copies */
    off_t shown;            /* how much of that is behind us */
    pid_t child;            /* the command or the copy that runs */
    int status;             /* its status, or -1 */
    int64_t began;
} Session;

/* A line of progress. */
void session_say(const char* format, ...) __attribute__((format(printf, 1, 2)));

/* Starts the command or a copy. */
bool session_start(Session* session, char** command);

/* Passes output on if that is wanted, and returns whether anything is still running. */
bool session_runs(Session* session);

/* Prints the last lines of output that have not been shown. */
void session_show_output(Session* session);

/* Returns when each URL has answered. */
bool session_await_answers(Session* session);

/* Asks each URL once, and runs the command for warming up. */
bool session_exercise(const Session* session);

/* Does that until compilation settles. */
bool session_warm_up(Session* session, pid_t jvm);

#endif
