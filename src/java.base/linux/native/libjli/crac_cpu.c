/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "crac_cpu.h"
#include "crac_options.h"
#include "java.h"

/* The loader sizes its XSAVE area for the CPU that it starts on, so every level does without that. */
#define ABOVE_V4 "-RTM,-FMA4,-AVX512ER,-AVX512PF,-XSAVE,-XSAVEC"
#define ABOVE_V3 ABOVE_V4 ",-AVX512F,-AVX512CD,-AVX512BW,-AVX512DQ,-AVX512VL"
#define ABOVE_V2 ABOVE_V3 ",-AVX,-AVX2,-AVX_Fast_Unaligned_Load,-BMI1,-BMI2,-FMA,-LZCNT,-MOVBE"
#define ABOVE_V1 ABOVE_V2 ",-SSSE3,-SSE4_1,-SSE4_2,-POPCNT,-Fast_Copy_Backward"

static const char* hidden_features(const char* level) {
    return level == NULL                   ? NULL
         : strcmp(level, "generic") == 0   ? ABOVE_V1
         : strcmp(level, "x86-64-v2") == 0 ? ABOVE_V2
         : strcmp(level, "x86-64-v3") == 0 ? ABOVE_V3
         : strcmp(level, "x86-64-v4") == 0 ? ABOVE_V4 : NULL;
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
