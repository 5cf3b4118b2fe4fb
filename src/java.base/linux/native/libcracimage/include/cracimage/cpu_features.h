/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CPU_FEATURES_H
#define CRAC_CPU_FEATURES_H

#include <stdbool.h>
#include <stdint.h>

/*
 * The instruction set extensions of this host that a JIT or libc may have chosen
 * under that value of -XX:CPUFeatures, separated by spaces.
 */
char* cpu_features(const char* limit);

/* For -XX:+ShowCPUFeatures. */
void cpu_features_print(const char* list);

/* Whether this host has all the features in the list and, if exact, no others that a manifest of that version lists. */
bool cpu_features_check(const char* needed, uint64_t version, bool exact);

#endif
