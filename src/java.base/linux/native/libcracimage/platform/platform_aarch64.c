/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/param.h>
#include <sys/prctl.h>

#include "crac_cpu_features.h"
#include "platform/platform.h"
#include "util/error.h"

/* A kernel has at least 39 bits of addresses. The table of features has the other sizes. */
const uintptr_t HIGH_ADDRESS = 0x7FFFF00000;

#define CAPABILITY(word, bit) ((getauxval(word) >> (bit)) & 1)

static uint64_t cache_type(void) {
    uint64_t value;
    __asm__("mrs %0, ctr_el0" : "=r"(value));
    return value;
}

static unsigned shortest_cache_line(void) {
    return 4u << MIN(cache_type() & 0xF, cache_type() >> 16 & 0xF);
}

/* What DC ZVA clears, or 0 where it is forbidden. */
static unsigned zeroed_block(void) {
    uint64_t value;
    __asm__("mrs %0, dczid_el0" : "=r"(value));
    return (value & 0x10) != 0 ? 0 : 4u << (value & 0xF);
}

static int address_bits(void) {
    return 64 - __builtin_clzl(getauxval(AT_RANDOM));
}

/* The kernel takes the next shorter length where the CPU lacks one. */
static bool set_sve_length(int bits) {
    int result = prctl(PR_SVE_SET_VL, bits / CHAR_BIT, 0, 0, 0);
    return result >= 0 && (result & PR_SVE_VL_LEN_MASK) == bits / CHAR_BIT;
}

static bool has_sve_length(int bits) {
    int own = prctl(PR_SVE_GET_VL, 0, 0, 0, 0);
    bool found = own >= 0 && set_sve_length(bits);
    prctl(PR_SVE_SET_VL, own, 0, 0, 0);
    return found;
}

/* The restorer turns pointer authentication off for a process that ran without it. */
#include "platform/platform_list.h"

bool platform_tolerates(const char* needed, const char* extra, Error* error) {
    return true;
}

bool platform_prepare(const char* needed, Error* error) {
    const char* length = strstr(needed, CRAC_SVE_LENGTH_PREFIX);
    if (length != NULL && !set_sve_length(atoi(length + strlen(CRAC_SVE_LENGTH_PREFIX)))) {
        return fail(error, "this CPU lacks %.*s", (int) strcspn(length, " "), length);
    }
    return true;
}
