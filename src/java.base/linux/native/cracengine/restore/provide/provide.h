/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PROVIDE_H
#define CRAC_PROVIDE_H

#include <stdbool.h>

#include "options.h"
#include "recipes/listeners.h"
#include "restore/plan.h"
#include "util/error.h"

/*
 * Checks the host's files, puts the temporary ones back, opens the descriptors that
 * the image leaves out, and takes their locks. A refusal leaves the JVM's data as it is.
 */
bool provide_files(RestorePlan* plan, const Options* options, Error* error);

/* The sockets come last of all, so that no client connects to a restore that is then refused. */
bool provide_sockets(RestorePlan* plan, const Options* options, const Listeners* listeners, Error* error);

#endif
