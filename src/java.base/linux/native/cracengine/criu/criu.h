/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CRIU_H
#define CRAC_CRIU_H

#include <stdbool.h>
#include <sys/types.h>

#include "image/manifest.h"
#include "options.h"
#include "util/error.h"
#include "util/strings_list.h"

/*
 * Starts a command line with what dump and restore have in common. The
 * generation and the table of ranges must be open in CRIU under these numbers.
 */
Strings criu_command(const char* action, const Options* options, const Manifest* manifest, int generation, int ranges);

/* These write the manifest's ranges in CRIU's terms to a new descriptor, or return -1. */
int criu_dump_ranges(const Manifest* manifest, bool malloc_is_written, Error* error);
int criu_restore_ranges(const Manifest* manifest, bool direct_map, Error* error);

typedef struct {
    const char* program;
    pid_t pid;
    int log;
} Criu;

/* Starts CRIU as a child. */
bool criu_start(Criu* criu, Strings* command, const Options* options, Error* error);

/* Whether it still runs after so long. It returns early when CRIU ends, and at once where it cannot tell. */
bool criu_runs_after(const Criu* criu, int millis);

/* If CRIU fails, the error is what it says. */
bool criu_wait(const Criu* criu, const Options* options, Error* error);

/* Starts CRIU and waits for it. */
bool criu_run(Strings* command, const Options* options, Error* error);

#endif
