/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CALLERS_DESCRIPTORS_H
#define CRAC_CALLERS_DESCRIPTORS_H

#include <stdbool.h>

#include "restore/plan.h"
#include "util/error.h"
#include "util/message.h"

/* The descriptors beside stdio that a command has inherited. A normal start has them, and so has a tool's copy. */

/* Before this program has opened any. */
void callers_descriptors_note(Message* command);

/* Lets them survive into a tool's copy. It fails if the image needs the number of one. */
bool callers_descriptors_keep(RestorePlan* plan, Error* error);

/* For a normal start: closes all others, from a number on. */
void callers_descriptors_close_others(const Message* command, int lowest);

#endif
