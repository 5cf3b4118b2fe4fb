/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PLATFORM_LIST_H
#define CRAC_PLATFORM_LIST_H

#include <string.h>

#include "crac_cpu_features.h"
#include "util/allocation.h"

/* Defines platform_cpu_features. An architecture's file includes this after the terms that its table uses. */

#define SPACED(level, name, hotspot, libc, present) name " "
#define ADD_IF_PRESENT(level, name, hotspot, libc, present) \
    if ((limit == NULL || crac_cpu_allows(limit, level, name) || (*libc != '\0' && !CRAC_LIBC_TAKES_LIMITS)) \
        && (present)) { \
        strcat(list, name " "); \
    }

char* platform_cpu_features(const char* limit) {
    char list[sizeof(CRAC_CPU_FEATURES(SPACED))] = "";
    CRAC_CPU_FEATURES(ADD_IF_PRESENT)
    return format_text("%.*s", (int) strlen(list) - 1, list);
}

#endif
