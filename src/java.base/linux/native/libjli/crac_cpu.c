/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "crac_cpu.h"
#include "crac_cpu_features.h"
#include "crac_options.h"
#include "crac_protocol.h"
#include "java.h"

#define LISTED(level, libc) ",-" libc
#define HIDE_IF_ABOVE(level, libc) \
    if (level > highest && *libc != '\0') { \
        strcat(hidden, ",-" libc); \
    }
#define FEATURE_LISTED(level, name, hotspot, libc, present) LISTED(level, libc)
#define FEATURE_HIDE_IF_ABOVE(level, name, hotspot, libc, present) \
    if (!crac_cpu_allows(flag, level, name)) { \
        HIDE_IF_ABOVE(level, libc) \
    }

static const char* hidden_features(const char* flag) {
    static char hidden[sizeof(CRAC_LIBC_PREFERENCES(LISTED) CRAC_CPU_FEATURES(FEATURE_LISTED))];
    int highest = flag != NULL ? crac_cpu_level(flag) : CRAC_NATIVE_LEVEL;
    if (highest < 1 || highest >= CRAC_NATIVE_LEVEL || !CRAC_LIBC_TAKES_LIMITS(gnu_get_libc_version())) {
        return NULL;
    }
    *hidden = '\0';
    CRAC_LIBC_PREFERENCES(HIDE_IF_ABOVE)
    CRAC_CPU_FEATURES(FEATURE_HIDE_IF_ABOVE)
    return hidden + 1;
}

void CracLimitLibcIfAsked(JLI_List options) {
    const char* level = CracLastOption(options, "-XX:CPUFeatures=");
    const char* hidden = hidden_features(level);
    const char* obeyed = getenv(CRAC_CPU_VARIABLE);
    const char* others = getenv("GLIBC_TUNABLES");
    if (hidden == NULL || (obeyed != NULL && strcmp(obeyed, level) == 0 && others != NULL && strstr(others, hidden))) {
        return;
    }

    /* The last value of a tunable counts. */
    char* tunables;
    JLI_List command = CracTypedArguments();
    JLI_List_add(command, NULL);
    if (asprintf(&tunables, "%s%sglibc.cpu.hwcaps=%s", others != NULL ? others : "", others != NULL ? ":" : "", hidden)
            > 0
        && setenv("GLIBC_TUNABLES", tunables, 1) == 0 && setenv(CRAC_CPU_VARIABLE, level, 1) == 0) {
        execv(GetExecName(), command->elements);
    }
    JLI_ReportErrorMessageSys("Error: cannot run %s again for -XX:CPUFeatures", GetExecName());
    exit(1);
}
