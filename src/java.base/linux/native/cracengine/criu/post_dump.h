/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_POST_DUMP_H
#define CRAC_POST_DUMP_H

#include <stdbool.h>

#include "options.h"
#include "util/error.h"
#include "util/strings_list.h"

/* CRIU sets this for an action script. */
#define ACTION_VARIABLE "CRTOOLS_SCRIPT_ACTION"

typedef bool (*Step)(void* context, Error* error);

/*
 * Runs a dump, and calls the step when CRIU has written its files and still holds the
 * processes. CRIU ends them only if the step succeeds, which is what this returns.
 */
bool post_dump_run(Strings* command, const Options* options, Step step, void* context, Error* error);

/* The other side: this program as CRIU's action script. Returns its exit status. */
int post_dump_script(const char* action);

#endif
