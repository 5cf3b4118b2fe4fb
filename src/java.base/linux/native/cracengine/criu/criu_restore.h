/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CRIU_RESTORE_H
#define CRAC_CRIU_RESTORE_H

#include <stdbool.h>

#include "options.h"
#include "restore/plan.h"
#include "util/error.h"

/* The back end for an image that keeps its pids. Returns only if it fails. */
bool criu_restore(RestorePlan* plan, const Options* options, Error* error);

#endif
