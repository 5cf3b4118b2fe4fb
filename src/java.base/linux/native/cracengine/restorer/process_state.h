/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PROCESS_STATE_H
#define CRAC_PROCESS_STATE_H

#include <stdbool.h>

#include "image/process_plan.h"
#include "restorer/script.h"

/* The most that this takes of a script, beside the signals' actions. */
#define PROCESS_STATE_CALLS 16

/*
 * Lists the calls for what the kernel keeps for the whole process. The command's own credentials, limits, session and
 * scheduling stay, as for a normal start.
 */
void process_state_restore(const ProcessPlan* process, bool needs_break, Script* script);

#endif
