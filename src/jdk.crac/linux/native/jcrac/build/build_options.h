/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_BUILD_OPTIONS_H
#define JCRAC_BUILD_OPTIONS_H

#include <stdbool.h>

#include "command_line.h"
#include "images/packing.h"
#include "util/error.h"
#include "util/strings_list.h"

#define DEFAULT_TIMEOUT_SECONDS 300

/* What the command line of build asks for. */
typedef struct {
    const char* directory;
    char** command;
    Strings urls;
    const char* requests; /* a file, or NULL */
    const char* warm;     /* a shell command, or NULL */
    const char* method;   /* of a tool, or NULL */
    int warm_seconds, timeout_seconds, runs;
    bool tool, no_trial, rehearse, verbose;
    Packing packing; /* if it is chosen */
} BuildOptions;

bool build_options_take(BuildOptions* options, Invocation* invocation, Error* error);

#endif
