/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CLOCK_H
#define CRAC_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NANOS_PER_SECOND INT64_C(1000000000)
#define NANOS_PER_MILLI  INT64_C(1000000)

/* A file may have any date. One past the year 2262 wraps around. */
static inline int64_t nanos_of(struct timespec time) {
    return (int64_t) ((uint64_t) time.tv_sec * NANOS_PER_SECOND + (uint64_t) time.tv_nsec);
}

static inline int64_t now_nanos(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return nanos_of(now);
}

static inline int64_t now_millis(void) {
    return now_nanos(CLOCK_MONOTONIC) / NANOS_PER_MILLI;
}

#endif
