/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CPU_FEATURES_H
#define CRAC_CPU_FEATURES_H

#include <stdbool.h>

#include "util/error.h"

/* Whether this host has all the features in the list. */
bool cpu_features_are_present(const char* needed, Error* error);

/* The same, and that its others do no harm. If exact, it must have no others. */
bool cpu_features_check(const char* needed, bool exact, Error* error);

#endif
