/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "crac_cpu_features.h"
#include "platform/cpu_features.h"
#include "platform/platform.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"

/* The words of one list that the other lacks, each after a space. */
static char* difference(const char* words, const char* others) {
    char* missing = copy_text("");
    OWNED char* haystack = format_text(" %s ", others);
    while (*words != '\0') {
        int length = (int) strcspn(words, " ");
        OWNED char* word = format_text(" %.*s ", length, words);
        if (strstr(haystack, word) == NULL) {
            append_text(&missing, " %.*s", length, words);
        }
        words += length;
        words += strspn(words, " ");
    }
    return missing;
}

bool cpu_features_are_present(const char* needed, Error* error) {
    OWNED char* possible = platform_cpu_features(NULL);
    OWNED char* missing = difference(needed, possible);
    if (*missing != '\0') {
        return fail(error, "this CPU lacks%s; take the checkpoint on a CPU like this one" CRAC_CPU_ADVICE, missing);
    }
    return true;
}

bool cpu_features_check(const char* needed, bool exact, Error* error) {
    OWNED char* present = platform_cpu_features("native");
    OWNED char* extra = difference(present, needed);
    if (!cpu_features_are_present(needed, error) || !platform_tolerates(needed, extra, error)) {
        return false;
    }
    if (exact && *extra != '\0') {
        return fail(error, "this CPU also has%s, and -XX:CheckCPUFeatures=exact is set", extra);
    }
    return true;
}
