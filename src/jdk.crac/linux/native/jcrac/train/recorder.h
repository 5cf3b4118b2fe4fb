/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_RECORDER_H
#define JCRAC_RECORDER_H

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
    uint32_t round;
    TouchedPage* pages; /* by address */
    size_t count;
} Recorder;

/* Takes one more look. Nothing is seen until the process has become the JVM. */
bool recorder_look(Recorder* recorder, Error* error);

WorkingSet recorder_finish(Recorder* recorder);

#endif
