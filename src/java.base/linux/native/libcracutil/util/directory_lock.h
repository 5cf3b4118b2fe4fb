/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_DIRECTORY_LOCK_H
#define CRAC_DIRECTORY_LOCK_H

#include <stdbool.h>

#include "util/error.h"

#define LOCK_PATIENCE_SECONDS 10

/* Asked during a wait. Returns false, with an error, to end it. */
typedef bool (*MayWait)(Error* error);

/* Like flock, but waits for a bounded time. The question may be NULL. */
bool directory_lock(int directory, int operation, MayWait may_wait, Error* error);

#endif
