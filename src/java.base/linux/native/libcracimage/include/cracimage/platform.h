/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PLATFORM_H
#define CRAC_PLATFORM_H

#include <stdbool.h>
#include <stdint.h>

/* All that depends on the CPU's architecture. One file implements it for each. */

extern const uint32_t PAGE_BYTES, HUGE_PAGE_BYTES;

/* Linux puts the first thread's stack just below this, so every image has memory there. */
extern const uintptr_t HIGH_ADDRESS;

/* This CPU's features up to a level, of those that a manifest of that version lists, separated by spaces. */
char* platform_cpu_features(const char* limit, uint64_t version);

/* Whether a process from a CPU with the needed features can live with the extra ones. The problem says why not. */
bool platform_tolerates(const char* needed, const char* extra);

#endif
