/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_SERVE_OPTIONS_H
#define JCRAC_SERVE_OPTIONS_H

#include <stdbool.h>

#include "command_line.h"
#include "util/error.h"
#include "util/strings_list.h"

#define MAX_COPIES 256

/* What the command line of serve asks for. */
typedef struct {
    const char* image;
    const char* key_file;
    const char* hibernate;
    int idle_millis, copies, timeout_seconds;
    int silent_millis; /* 0 for never */
    bool stateless;
    Strings java_options; /* it ends with NULL */
} ServeOptions;

bool serve_options_take(ServeOptions* options, Invocation* invocation, Error* error);

void ServeOptions_cleanup(ServeOptions* options);

#endif
