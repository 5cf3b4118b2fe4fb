/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PREFETCH_H
#define CRAC_PREFETCH_H

#include <stdatomic.h>
#include <stdbool.h>

#include "image/working_set.h"
#include "restore/plan.h"
#include "util/error.h"

/* Gives a plan the advice that faults a working set in. While the memory is incomplete, nothing else is touched. */
void prefetch_plan(RestorePlan* plan, const WorkingSet* set);

/* Follows that advice in this process, as far as the memory is mapped, until it is told to stop. */
void prefetch_here(RestorePlan* plan, const atomic_bool* must_stop);

/* Has the JVM follow the rest, on a thread of its own. */
bool prefetch_into_jvm(RestorePlan* plan, Error* error);

#endif
