/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <cpuid.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cpu_features.h"
#include "crac_x86_features.h"
#include "manifest.h"
#include "problem.h"

enum { EAX, EBX, ECX, EDX };

/* The instruction is slow in a virtual machine, and the table asks about one leaf several times in a row. */
static unsigned cpuid(unsigned leaf, unsigned subleaf, int which) {
    static unsigned last_leaf, last_subleaf, values[4];
    if (leaf != last_leaf || subleaf != last_subleaf) {
        memset(values, 0, sizeof(values));
        __get_cpuid_count(leaf, subleaf, &values[EAX], &values[EBX], &values[ECX], &values[EDX]);
        last_leaf = leaf;
        last_subleaf = subleaf;
    }
    return values[which];
}

static unsigned saved_components(void) {
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}

#define KNOWN_TO_GCC(name)                   __builtin_cpu_supports(name)
#define CPUID_BIT(leaf, subleaf, which, bit) ((cpuid(leaf, subleaf, which) >> (bit)) & 1)
#define SAVED_BY_KERNEL(component)           (KNOWN_TO_GCC("avx") && ((saved_components() >> (component)) & 1))
#define AVX10_VERSION (KNOWN_TO_GCC("avx512f") && CPUID_BIT(7, 1, EDX, 19) ? cpuid(0x24, 0, EBX) & 0xFF : 0)

#define SPACED(level, since, name, hotspot, libc, present) name " "
#define ADD_IF_PRESENT(level, since, name, hotspot, libc, present) \
    if (level <= highest_level && since <= version && (present)) { strcat(list, name " "); }

static char* list_features(int highest_level, uint64_t version) {
    char list[sizeof(CRAC_X86_FEATURES(SPACED))] = "";
    CRAC_X86_FEATURES(ADD_IF_PRESENT)
    return format_text("%.*s", (int) strlen(list) - 1, list);
}

char* cpu_features(const char* limit) {
    int level = strcmp(limit, "native") == 0 ? CRAC_NATIVE_LEVEL : strncmp(limit, "x86-64-v", 8) == 0 ? atoi(limit + 8) : 1;
    return list_features(level, MANIFEST_VERSION);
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

bool cpu_features_check(const char* needed, uint64_t version, bool exact) {
    char* present = list_features(CRAC_NATIVE_LEVEL, version);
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
