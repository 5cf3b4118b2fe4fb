/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_SHARED_MEMORY_H
#define CRAC_SHARED_MEMORY_H

#include "image/process_plan.h"
#include "restore/plan.h"
#include "restorer/script.h"
#include "util/error.h"

/* Makes and fills a memfd for each entry of the plan's shared memory. The JVM closes them. Returns NULL if it fails. */
int* shared_memory_open(const ProcessPlan* process, RestorePlan* plan, Error* error);

/* After they are mapped, which a seal may forbid. */
void shared_memory_seal(const ProcessPlan* process, const int* fds, Script* script);

#endif
