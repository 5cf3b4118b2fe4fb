/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PLANNER_H
#define CRAC_PLANNER_H

#include <stdbool.h>

#include "options.h"
#include "restore/command.h"
#include "restore/helper/helper.h"
#include "restore/plan.h"
#include "util/error.h"

/*
 * Gets this process and the host ready for the JVM, and notes in the plan what it has done. If this fails, the process
 * may have some of the image's descriptors, and the JVM's data is as it was.
 */
bool planner_complete(RestorePlan* plan, RestoreCommand* command, const Options* options, Helper* helper, Error* error);

#endif
