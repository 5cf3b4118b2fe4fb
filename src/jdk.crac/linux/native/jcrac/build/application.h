/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_APPLICATION_H
#define JCRAC_APPLICATION_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "build/build_options.h"
#include "image/manifest.h"
#include "util/error.h"
#include "util/strings_list.h"

/* The processes of a build: its command, and then each copy. */
typedef struct {
    const BuildOptions* options;
    const char* stage; /* has the image until it is proved */
    int log;           /* their output */
    off_t shown;       /* how much of that is behind us */
    pid_t child;       /* the command or the copy that runs */
    int status;        /* its status, or -1 */
    int64_t began;
    pid_t jvm;             /* the one among the command's processes that serves */
    int open_input;        /* a pipe that never ends, or 0 before there is one */
    bool has_other_input;  /* whether that JVM's stdin is not that pipe */
    Strings variables;     /* with which that JVM was started, if they can be read */
    const Manifest* image; /* of the image in the stage */
} Application;

Application application_for(const BuildOptions* options, const char* stage);

/* A line of progress. */
void say(const char* format, ...) __attribute__((format(printf, 1, 2)));

bool application_start_command(Application* application, char** command, Error* error);

/* For the processes that start from now on: a stdin that stays open, or one that is empty. */
bool application_give_input(Application* application, bool is_open, Error* error);

/* Chooses the JVM that listens on a port, or else the only one. */
bool application_find_jvm(Application* application, int port, Error* error);

/* The moves are those of CRaCListen. A copy that may not run is restored, and ends before its threads go on. */
bool application_start_copy(Application* application, const char* moves, bool may_run, Error* error);

/* Starts a copy that takes the place of the JVM that served. Its files stay as it leaves them. */
bool application_start_successor(Application* application, Error* error);

/* Ends all copies, and puts back the files that they have changed. */
bool application_end_copies(Application* application, Error* error);

/* Passes output on if that is wanted, and returns whether anything is still running. */
bool application_runs(Application* application);

/* Prints the last lines of output that have not been shown. */
void application_show_output(Application* application);

/* Of the JVM that serves. */
bool application_take_checkpoint(Application* application, Error* error);

/* The same for its successor. If that fails, the error has the JVM's answer, and the earlier image stays. */
bool application_repeat_checkpoint(Application* application, Error* error);

#endif
