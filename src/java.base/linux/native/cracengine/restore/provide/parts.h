/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PARTS_H
#define CRAC_PARTS_H

#include <stdbool.h>

#include "restore/helper/helper.h"
#include "restore/plan.h"
#include "restore/provide/cached_parts.h"
#include "util/error.h"

/* Gives a plan the parts that a back end cannot read as they are stored. */

/* The dump's own small files, from memory. */
bool parts_provide_small(RestorePlan* plan, Error* error);

/*
 * Takes those that hold memory from the cache, or else unpacks them, and leaves what is lazy to the helper.
 * Nothing is lazy, and the plan says so, if they go to a disk.
 */
bool parts_provide_memory(RestorePlan* plan, const CachedParts* cached, Helper* helper, Error* error);

/*
 * The same for training. The kernel maps the cached neighbours of each page that faults,
 * and those would look touched. So the JVM's memory gets a file that is not cached.
 */
bool parts_provide_uncached(RestorePlan* plan, Error* error);

#endif
