/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_COPY_H
#define JCRAC_COPY_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "process/lifeline.h"
#include "serve/ports.h"
#include "serve/serve_options.h"
#include "serve/state.h"
#include "util/error.h"

/* What each copy is started from. */
typedef struct {
    bool is_sealed;
    const ServeOptions* options;
    Ports ports;
    State state;
} Origin;

typedef enum {
    COPY_NONE,
    COPY_WAKING,
    COPY_AWAKE,
    COPY_LOOKING, /* this and the next wait for its answer */
    COPY_CLOSING,
    COPY_ENDING,
    COPY_DEAF, /* it has started normally, and takes no requests from serve */
} Phase;

typedef struct {
    Phase phase;
    pid_t pid;
    int socket; /* -1 when it has closed its end */
    Lifeline lifeline;
    bool has_woken;
    int requests; /* in progress at the last look */
    int64_t started, asked, last_traffic;
    int64_t deadline; /* for its next word or its end */
} Copy;

bool copy_start(Copy* copy, const Origin* origin, Error* error);

/* Releases what belongs to a copy that has been reaped. */
void copy_forget(Copy* copy);

/* Restores one that ends before its threads run, to find what would refuse them all. */
bool copy_try(const Origin* origin, Error* error);

#endif
