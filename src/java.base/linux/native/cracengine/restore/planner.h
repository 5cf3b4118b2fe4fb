/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PLANNER_H
#define CRAC_PLANNER_H

#include <stdbool.h>

#include "image/working_set.h"
#include "options.h"
#include "recipes/listeners.h"
#include "restore/command.h"
#include "restore/helper/helper.h"
#include "restore/plan.h"
#include "restore/provide/cached_parts.h"
#include "util/error.h"

/*
 * Gets this process and the host ready for the JVM, and notes in the plan what it has done. If it fails, the process
 * may have some of the image's descriptors, and the JVM's data is as it was.
 */
typedef struct {
    RestorePlan* plan;
    RestoreCommand* command;
    const Options* options;
    Helper* helper;

    /* These start out zeroed. */
    Listeners listeners;
    WorkingSet set;
    CachedParts cached;
    bool is_cold; /* whether the working set has to come from the disk */
} Planner;

/* Provides the memory if that takes no time, so that a back end can load it during the rest. No fork follows then. */
bool planner_begin(Planner* planner, Error* error);

bool planner_complete(Planner* planner, Error* error);

#endif
