/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cpu_features.h"
#include "problem.h"

#define V2(f) f("sse3") f("ssse3") f("sse4.1") f("sse4.2") f("popcnt")
#define V3(f) f("avx") f("avx2") f("bmi") f("bmi2") f("f16c") f("fma") f("lzcnt") f("movbe")
#define V4(f) f("avx512f") f("avx512cd") f("avx512dq") f("avx512bw") f("avx512vl")
#define OTHERS(f) \
    f("adx") f("aes") f("pclmul") f("sha") f("gfni") f("vaes") f("vpclmulqdq") f("fma4") f("avx512ifma") \
    f("avx512vbmi") f("avx512vbmi2") f("avx512vnni") f("avx512bitalg") f("avx512vpopcntdq") f("avx512fp16") \
    f("clflushopt") f("clwb") f("rdpid") f("rtm") f("serialize") f("xsave") f("xsavec")

#define SPACED(name) name " "
#define ADD_IF_PRESENT(name) if (__builtin_cpu_supports(name)) { strcat(list, SPACED(name)); }

char* cpu_features(const char* limit) {
    char list[sizeof(V2(SPACED) V3(SPACED) V4(SPACED) OTHERS(SPACED))] = "";
    int level = strcmp(limit, "native") == 0 ? 5 : strncmp(limit, "x86-64-v", 8) == 0 ? atoi(limit + 8) : 1;
    if (level >= 2) { V2(ADD_IF_PRESENT) }
    if (level >= 3) { V3(ADD_IF_PRESENT) }
    if (level >= 4) { V4(ADD_IF_PRESENT) }
    if (level >= 5) { OTHERS(ADD_IF_PRESENT) }
    return format_text("%.*s", (int) strlen(list) - 1, list);
}

void cpu_features_print(const char* list) {
    printf("CPU features that the image needs: %s\n", *list != '\0' ? list : "none beyond x86-64");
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

static bool has(const char* list, const char* word) {
    char* missing = difference(word, list);
    bool found = *missing == '\0';
    free(missing);
    return found;
}

/*
 * When glibc binds a symbol it saves the registers in an area that it sized at the start. Without
 * XSAVEC it writes all that the CPU has, so a CPU with more would overrun the stack.
 */
static bool outgrows_xsave_area(const char* needed, const char* extra) {
    return has(needed, "xsave") && !has(needed, "xsavec") && (has(extra, "xsavec") || has(extra, "avx512f"));
}

bool cpu_features_check(const char* needed, bool exact) {
    char* present = cpu_features("native");
    char* missing = difference(needed, present);
    char* extra = difference(present, needed);
    bool ok = true;
    if (*missing != '\0') {
        ok = problem("this CPU lacks%s; take the checkpoint on a CPU like this one, or with "
                     "-XX:CPUFeatures=x86-64-v2 or another level that both have", missing);
    } else if (outgrows_xsave_area(needed, extra)) {
        ok = problem("the image's CPU lacked xsavec, so its C library may have no room for the registers of this one; "
                     "take the checkpoint on a CPU like this one, or with -XX:CPUFeatures=x86-64-v3 or a lower level");
    } else if (exact && *extra != '\0') {
        ok = problem("this CPU also has%s, and -XX:CheckCPUFeatures=exact is set", extra);
    }
    free(present);
    free(missing);
    free(extra);
    return ok;
}
