/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_SAVED_DESCRIPTORS_H
#define CRAC_SAVED_DESCRIPTORS_H

#include <stdbool.h>

#include "image/process_plan.h"
#include "restore/plan.h"
#include "util/error.h"

/* Opens those that the dump has saved. The others must be open, since an epoll set may have them. */
bool saved_descriptors_open(const ProcessPlan* process, const RestorePlan* plan, const int* shared, Error* error);

/* Closes all that the JVM does not know, and is not told of. */
void saved_descriptors_close_others(const ProcessPlan* process, const RestorePlan* plan);

#endif
