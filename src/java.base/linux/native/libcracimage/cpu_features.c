/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cpu_features.h"
#include "crac_cpu_features.h"
#include "manifest.h"
#include "platform.h"
#include "problem.h"

char* cpu_features(const char* limit) {
    return platform_cpu_features(limit, MANIFEST_VERSION);
}

void cpu_features_print(const char* list) {
    printf("CPU features that the image needs: %s\n", *list != '\0' ? list : "none beyond " CRAC_CPU_ARCHITECTURE);
    fflush(stdout);
}

/* The words of one list that the other lacks, each after a space. */
static char* difference(const char* words, const char* others) {
    char* missing = format_text("%s", "");
    char* haystack = format_text(" %s ", others);
    for (size_t length; *words != '\0'; words += length + strspn(words + length, " ")) {
        length = strcspn(words, " ");
        char* word = format_text(" %.*s ", (int) length, words);
        if (strstr(haystack, word) == NULL) {
            char* longer = format_text("%s %.*s", missing, (int) length, words);
            free(missing);
            missing = longer;
        }
        free(word);
    }
    free(haystack);
    return missing;
}

bool cpu_features_check(const char* needed, uint64_t version, bool exact) {
    char* present = platform_cpu_features("native", version);
    char* possible = platform_cpu_features(NULL, version);
    char* missing = difference(needed, possible);
    char* extra = difference(present, needed);
    bool ok = true;
    if (*missing != '\0') {
        ok = problem("this CPU lacks%s; take the checkpoint on a CPU like this one" CRAC_CPU_ADVICE, missing);
    } else if (!platform_tolerates(needed, extra)) {
        ok = false;
    } else if (exact && *extra != '\0') {
        ok = problem("this CPU also has%s, and -XX:CheckCPUFeatures=exact is set", extra);
    }
    free(present);
    free(possible);
    free(missing);
    free(extra);
    return ok;
}
