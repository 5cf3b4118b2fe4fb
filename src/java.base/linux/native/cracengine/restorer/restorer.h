/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_RESTORER_H
#define CRAC_RESTORER_H

#include <stdbool.h>

#include "restore/plan.h"
#include "util/error.h"

/* The back end that turns this very process into the JVM, by its image's ProcessPlan. */
typedef struct Restorer Restorer;

/* Takes a plan that has begun. If that has its memory, another thread maps and loads it from now on. NULL if it fails.
 */
Restorer* restorer_begin(RestorePlan* plan, Error* error);

/* Once the plan is complete. Returns only if it fails. */
void restorer_finish(Restorer* restorer, Error* error);

#endif
