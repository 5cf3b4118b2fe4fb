/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PARALLEL_H
#define CRAC_PARALLEL_H

#include <stdbool.h>
#include <stddef.h>

#include "util/error.h"

typedef bool (*Task)(size_t number, void* context, Error* error);

/*
 * Runs the tasks from 0 to count - 1 on all cores, starting them in that order.
 * None starts after one has failed, and then its error is the caller's.
 */
bool parallel_run(size_t count, Task task, void* context, Error* error);

/* The same on so many threads, for tasks that mostly wait. */
bool parallel_run_on(size_t threads, size_t count, Task task, void* context, Error* error);

#endif
