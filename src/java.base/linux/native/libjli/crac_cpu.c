/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "crac_cpu.h"
#include "crac_options.h"
#include "crac_x86_features.h"
#include "java.h"

#define LISTED(level, since, name, hotspot, libc, present) ",-" libc
#define HIDE_IF_ABOVE(level, since, name, hotspot, libc, present) \
    if (level > highest && *libc != '\0') { strcat(hidden, ",-" libc); }

/* These are preferences, by which glibc would still choose a function that needs AVX or SSSE3. */
#define BELOW_V3 ",-AVX_Fast_Unaligned_Load"
#define BELOW_V2 ",-Fast_Copy_Backward"

/* No level has XSAVE, because the loader sizes that area for the CPU that it starts on. */
static const char* hidden_features(const char* level) {
    static char hidden[sizeof(CRAC_X86_FEATURES(LISTED) BELOW_V3 BELOW_V2)];
    int highest = level == NULL ? 0 : strcmp(level, "generic") == 0 ? 1 : strncmp(level, "x86-64-v", 8) == 0 ? atoi(level + 8) : 0;
    if (highest < 1 || highest >= CRAC_NATIVE_LEVEL) {
        return NULL;
    }
    strcpy(hidden, highest < 2 ? BELOW_V3 BELOW_V2 : highest < 3 ? BELOW_V3 : "");
    CRAC_X86_FEATURES(HIDE_IF_ABOVE)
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
    if (asprintf(&tunables, "%s%sglibc.cpu.hwcaps=%s", others != NULL ? others : "", others != NULL ? ":" : "",
                 hidden) > 0 && setenv("GLIBC_TUNABLES", tunables, 1) == 0 && setenv(CRAC_CPU_VARIABLE, level, 1) == 0) {
        execv(GetExecName(), command->elements);
    }
    JLI_ReportErrorMessageSys("Error: cannot run %s again for -XX:CPUFeatures", GetExecName());
    exit(1);
}
