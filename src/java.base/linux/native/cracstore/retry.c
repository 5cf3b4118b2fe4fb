/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <sodium.h>
#include <stdatomic.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "interruption.h"
#include "retry.h"
#include "util/clock.h"

#define FIRST_PAUSE_MS 50
/* A thread of a copy may be waiting, so the end of an outage must be noticed soon. */
#define LONGEST_PAUSE_MS 2000
/* How soon a pause notices an interruption, or another deadline. */
#define SLICE_MS 100

static atomic_bool patient;

void retry_set_patient(bool is_patient) {
    patient = is_patient;
}

static int64_t deadline_ms(const Retry* retry) {
    int64_t factor = patient ? PATIENCE_FACTOR : 1;
    return retry->first_failure_ms + factor * retry->timeout_seconds * 1000;
}

/* Many hosts that have met the same failure must not come back at the same moment. */
static int64_t random_pause_ms(int failures) {
    uint32_t longest = FIRST_PAUSE_MS;
    for (int i = 1; i < failures && longest < LONGEST_PAUSE_MS; i++) {
        longest = MIN(2 * longest, LONGEST_PAUSE_MS);
    }
    return longest / 2 + randombytes_uniform(longest / 2);
}

bool retry_await(Retry* retry, Outlook outlook) {
    int64_t now = now_millis();
    if (retry->failures++ == 0) {
        retry->first_failure_ms = now;
    }
    if (!outlook.may_pass || now >= deadline_ms(retry)) {
        return false;
    }
    int64_t allowed = now + outlook.wait_seconds * 1000;
    int64_t planned = allowed + random_pause_ms(retry->failures);
    while (retry->outlasts_interruption || !is_interrupted()) {
        /* The last try is at the deadline, unless the server has ruled that out. */
        int64_t end = MIN(planned, deadline_ms(retry));
        if (now >= end) {
            return now >= allowed;
        }
        usleep((useconds_t) MIN(end - now, SLICE_MS) * 1000);
        now = now_millis();
    }
    return false;
}
