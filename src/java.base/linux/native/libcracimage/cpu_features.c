/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>

#include "cpu_features.h"
#include "problem.h"

#define FEATURES(f) \
    f("sse3") f("ssse3") f("sse4.1") f("sse4.2") f("popcnt") f("lzcnt") f("movbe") f("bmi") f("bmi2") f("adx") \
    f("aes") f("pclmul") f("sha") f("gfni") f("vaes") f("vpclmulqdq") f("f16c") f("fma") f("fma4") f("avx") \
    f("avx2") f("avx512f") f("avx512cd") f("avx512dq") f("avx512bw") f("avx512vl") f("avx512ifma") \
    f("avx512vbmi") f("avx512vbmi2") f("avx512vnni") f("avx512bitalg") f("avx512vpopcntdq") f("avx512fp16") \
    f("clflushopt") f("clwb") f("rdpid") f("rtm") f("serialize") f("xsave") f("xsavec")

#define SPACED(name) name " "
#define ADD_IF_PRESENT(name) if (__builtin_cpu_supports(name)) { strcat(list, SPACED(name)); }

char* cpu_features(void) {
    char list[sizeof(FEATURES(SPACED))] = "";
    FEATURES(ADD_IF_PRESENT)
    return format_text("%.*s", (int) strlen(list) - 1, list);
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

bool cpu_features_check(const char* needed, bool exact) {
    char* present = cpu_features();
    char* missing = difference(needed, present);
    char* extra = difference(present, needed);
    bool ok = true;
    if (*missing != '\0') {
        ok = problem("this CPU lacks%s; take the checkpoint on a CPU like this one", missing);
    } else if (exact && *extra != '\0') {
        ok = problem("this CPU also has%s, and -XX:CheckCPUFeatures=exact is set", extra);
    }
    free(present);
    free(missing);
    free(extra);
    return ok;
}
