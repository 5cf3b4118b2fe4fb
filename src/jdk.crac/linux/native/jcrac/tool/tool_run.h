/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_TOOL_RUN_H
#define JCRAC_TOOL_RUN_H

#include <stdbool.h>
#include <stdint.h>

#include "image/recorder.h"
#include "tool/outcome.h"
#include "util/error.h"
#include "util/message.h"
#include "util/strings_list.h"

/* One run of a tool's command, for a proof. */
typedef struct {
    char** command;
    const char* directory;
    const char* left_out; /* a directory in that whose files do not count */
    int input;            /* a file, or -1 */
    bool notes_writes;    /* since the directory has the results of earlier runs */
    bool on_terminal;
    int timeout_seconds;
    /* For a restored run; otherwise NULL. */
    const char* image;
    const char* report_path;
    Recorder* recorder; /* may be NULL too */
    /* The results */
    Outcome outcome;
    Message report; /* what the engine and the copy have said */
    int64_t millis;
} ToolRun;

/* Also ends what the command has left running. */
bool tool_run(ToolRun* run, Error* error);

void ToolRun_cleanup(ToolRun* run);

#endif
