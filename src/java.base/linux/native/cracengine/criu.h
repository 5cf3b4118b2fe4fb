/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CRIU_H
#define CRAC_CRIU_H

#include "laziness.h"
#include "manifest.h"
#include "options.h"
#include "strings_list.h"

/* The path of this program. */
char* engine_path(void);

/*
 * Starts a command line with what dump and restore have in common. The
 * generation and the table of ranges must be open in CRIU under these numbers.
 */
Strings criu_command(const char* action, const Options* options, const Manifest* manifest,
                     int generation, int ranges);

/* Writes the manifest's ranges in CRIU's terms to a new descriptor, or returns -1. */
int criu_ranges(const Manifest* manifest, bool direct_map, Laziness laziness);

/* Becomes CRIU. Returns only if that fails. */
void criu_exec(Strings* command, const Options* options);

/* Runs CRIU and waits for it. If it fails, the problem is what it says. */
bool criu_run(Strings* command, const Options* options);

/* Makes the problem out of the errors in CRIU's log. */
bool criu_problem(const char* log);

#endif
