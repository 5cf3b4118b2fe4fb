/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PREFETCH_H
#define CRAC_PREFETCH_H

#include <stdbool.h>

#include "image/working_set.h"
#include "restore/plan.h"
#include "util/error.h"

/* Has the JVM fault a working set in, on a thread of its own. While its memory is incomplete, nothing else is touched.
 */
bool prefetch_into_jvm(RestorePlan* plan, const WorkingSet* set, Error* error);

#endif
