/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PREFETCH_H
#define CRAC_PREFETCH_H

#include <stdatomic.h>
#include <stdbool.h>

#include "image/process_plan.h"
#include "image/working_set.h"
#include "restore/plan.h"
#include "util/error.h"

/* Gives a plan the advice that faults a working set in. While the memory is incomplete, nothing else is touched. */
void prefetch_plan(RestorePlan* plan, const WorkingSet* set);

/* Follows that advice in this process, as far as the memory is mapped, until it is told to stop. */
void prefetch_here(RestorePlan* plan, const atomic_bool* must_stop);

/*
 * With the first pages, a fault on any other page waits for the disk. This has it read only that page, and not the
 * hundred around it, until the helper has ended.
 */
void prefetch_plan_single_faults(RestorePlan* plan, ProcessPlan* process);

/* Hands out the next range that is left, for the caller to fault in. */
bool prefetch_take(RestorePlan* plan, CracAdvice* taken);

/* Has the JVM follow the rest, on a thread of its own. */
bool prefetch_into_jvm(RestorePlan* plan, Error* error);

#endif
