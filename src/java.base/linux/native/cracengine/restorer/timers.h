/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_TIMERS_H
#define CRAC_TIMERS_H

#include <stdbool.h>
#include <time.h>

#include "image/process_plan.h"
#include "restorer/script.h"
#include "util/error.h"

struct itimerspec timer_setting(PlannedTime interval, PlannedTime remaining);

/* Makes the POSIX timers, under their ids. */
bool timers_create(const ProcessPlan* process, Error* error);

/* Lists one call for each timer. Some would outlive a failure, so none may follow. */
void timers_start(const ProcessPlan* process, Script* script);

#endif
