/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PLATFORM_LIST_H
#define CRAC_PLATFORM_LIST_H

#include <string.h>

#include "crac_cpu_features.h"
#include "host/host_libc.h"
#include "util/allocation.h"

/* Defines platform_cpu_features. An architecture's file includes this after the terms that its table uses. */

#define SPACED(level, name, hotspot, libc, present) name " "
#define ADD_IF_PRESENT(level, name, hotspot, libc, present) \
    if ((limit == NULL || crac_cpu_allows(limit, level, name) || (*libc != '\0' && !binds_libc)) && (present)) { \
        strcat(list, name " "); \
    }

/* If the host does not say, an image needs all that its C library might use. */
static bool libc_takes_limits(void) {
    HostLibc libc;
    return host_libc_ask(&libc, IGNORE_ERROR) && CRAC_LIBC_TAKES_LIMITS(libc.version);
}

char* platform_cpu_features(const char* limit) {
    const bool binds_libc = limit != NULL && strcmp(limit, "native") != 0 && libc_takes_limits();
    char list[sizeof(CRAC_CPU_FEATURES(SPACED))] = "";
    CRAC_CPU_FEATURES(ADD_IF_PRESENT)
    return format_text("%.*s", (int) strlen(list) - 1, list);
}

#endif
