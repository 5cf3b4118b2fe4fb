/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <cpuid.h>
#include <stdlib.h>
#include <string.h>

#include "crac_cpu_features.h"
#include "platform/platform.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"

const uintptr_t HIGH_ADDRESS = 0x7FFFFFF00000;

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

#include "platform/platform_list.h"

static bool has(const char* list, const char* name) {
    OWNED char* spaced = format_text(" %s ", list);
    OWNED char* word = format_text(" %s ", name);
    return strstr(spaced, word) != NULL;
}

/*
 * When glibc binds a symbol it saves the registers in an area that it sized at the start. Without XSAVEC it writes
 * all that the CPU has, and with it all that is in use, as by a library that asks the CPU for itself.
 */
bool platform_tolerates(const char* needed, const char* extra, Error* error) {
    static const char* const LARGER_STATE[] = { "xsavec", "avx", "avx512f", "apxf" };
    for (size_t i = 0; has(needed, "xsave") && i < COUNT(LARGER_STATE); i++) {
        if (has(extra, LARGER_STATE[i])) {
            return fail(
                error,
                "the image's CPU lacked %s, so its C library may have no room for the registers of this one; "
                "take the checkpoint on a CPU like this one, or with -XX:CPUFeatures=x86-64-v3 or a lower level",
                LARGER_STATE[i]);
        }
    }
    return true;
}

bool platform_prepare(const char* needed, Error* error) {
    return true;
}
