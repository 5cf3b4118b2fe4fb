/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CPU_FEATURES_H
#define CRAC_CPU_FEATURES_H

#include <stdbool.h>

/* The instruction set extensions of this host that a JIT or libc may have chosen, separated by spaces. */
char* cpu_features(void);

/* Whether this host has all the features in the list and, if exact, no others. */
bool cpu_features_check(const char* needed, bool exact);

#endif
