/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_RECORDER_H
#define CRAC_RECORDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "image/manifest.h"
#include "image/working_set.h"
#include "util/error.h"

/* Learns from a copy's page tables which pages it touches, and roughly in what order. */

typedef struct {
    uint64_t address, offset;
    uint32_t round; /* the look in which it was first seen */
    uint16_t source;
    bool written;
} TouchedPage;

typedef struct {
    pid_t pid;
    const Manifest* manifest;
    size_t fresh_limit; /* the most pages that come from no file, or 0 for any number */
    size_t fresh_count;
    uint32_t round;
    TouchedPage* pages; /* by address */
    size_t count;
} Recorder;

/* Takes one more look. Nothing is seen until the process has become the JVM. */
bool recorder_look(Recorder* recorder, Error* error);

WorkingSet recorder_finish(Recorder* recorder);

#endif
