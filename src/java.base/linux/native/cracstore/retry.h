/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_RETRY_H
#define CRAC_RETRY_H

#include <stdbool.h>
#include <stdint.h>

/* So many times the timeout is granted where giving up costs far more than waiting. */
#define PATIENCE_FACTOR 20

/* What a failed try says about the next. */
typedef struct {
    bool may_pass;
    int64_t wait_seconds; /* the least pause that the server asks for */
} Outlook;

/* The tries of one request. */
typedef struct {
    int timeout_seconds;
    bool outlasts_interruption;
    int failures;
    int64_t first_failure_ms;
} Retry;

/* Notes a failure, and waits for the time of the next try. Returns false if there is to be none. */
bool retry_await(Retry* retry, Outlook outlook);

/* Gives all requests, also those under way, the longer deadline or the usual one. */
void retry_set_patient(bool is_patient);

#endif
