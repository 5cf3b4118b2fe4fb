/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_APPLICATION_H
#define JCRAC_APPLICATION_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "build/build_options.h"
#include "util/error.h"

/* The processes of a build: its command, and then each copy. */
typedef struct {
    const BuildOptions* options;
    const char* stage; /* has the image until it is proved */
    int log;           /* their output */
    off_t shown;       /* how much of that is behind us */
    pid_t child;       /* the command or the copy that runs */
    int status;        /* its status, or -1 */
    int64_t began;
    pid_t jvm; /* the one among the command's processes that serves */
} Application;

Application application_for(const BuildOptions* options, const char* stage);

/* A line of progress. */
void say(const char* format, ...) __attribute__((format(printf, 1, 2)));

bool application_start_command(Application* application, Error* error);

/* A copy that may not run is restored, and ends before its threads go on. */
bool application_start_copy(Application* application, bool may_run, Error* error);

/* Passes output on if that is wanted, and returns whether anything is still running. */
bool application_runs(Application* application);

/* Prints the last lines of output that have not been shown. */
void application_show_output(Application* application);

/* Of the JVM that serves. */
bool application_take_checkpoint(Application* application, Error* error);

#endif
