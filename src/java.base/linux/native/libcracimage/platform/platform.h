/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PLATFORM_H
#define CRAC_PLATFORM_H

#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

#include "util/error.h"

/* All that depends on the CPU's architecture. One file implements it for each. */

/* Every image has memory at or above this, such as the first thread's stack. */
extern const uintptr_t HIGH_ADDRESS;

/*
 * This CPU's features, separated by spaces.
 * The limit is a value of -XX:CPUFeatures, or NULL for all that can be had.
 */
char* platform_cpu_features(const char* limit);

/* Whether a process from a CPU with the needed features can live with the extra ones. The error says why not. */
bool platform_tolerates(const char* needed, const char* extra, Error* error);

/* Sets the CPU up for this thread and those that it creates, which go on from an image with those needs. */
bool platform_prepare(const char* needed, Error* error);

#endif
