/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CRIU_RESTORE_H
#define CRAC_CRIU_RESTORE_H

#include <stdbool.h>

#include "options.h"
#include "restore/plan.h"
#include "util/error.h"

/* The back end that has CRIU carry a plan out. Returns only if that fails before CRIU has taken this process over. */
bool criu_restore(RestorePlan* plan, const Options* options, Error* error);

#endif
