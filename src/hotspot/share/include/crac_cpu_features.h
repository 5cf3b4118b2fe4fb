/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CPU_FEATURES_TABLE_H
#define CRAC_CPU_FEATURES_TABLE_H

/* The one table of CPU features, for HotSpot, the launcher and the image library. */

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
#include "../../cpu/x86/crac/crac_cpu_features_x86.h"
#elif defined(__aarch64__)
#include "../../cpu/aarch64/crac/crac_cpu_features_aarch64.h"
#else
#error "CRaC has no table of features for this CPU"
#endif

/* The level that a value of -XX:CPUFeatures stands for. */
static inline int crac_cpu_level(const char* flag) {
  size_t prefix = strlen(CRAC_CPU_LEVEL_PREFIX);
  return strncmp(flag, "generic", strlen("generic")) == 0 ? 1
       : strncmp(flag, CRAC_CPU_LEVEL_PREFIX, prefix) == 0 ? atoi(flag + prefix) : CRAC_NATIVE_LEVEL;
}

/* Whether that value allows a feature of the table: by its level, or as an addition such as ",+aes". */
static inline bool crac_cpu_allows(const char* flag, int level, const char* name) {
  for (const char* rest = flag; (rest = strstr(rest, ",+")) != NULL; ) {
    rest += strlen(",+");
    if (strcspn(rest, ",") == strlen(name) && strncmp(rest, name, strlen(name)) == 0) {
      return true;
    }
  }
  return level <= crac_cpu_level(flag);
}

#endif
