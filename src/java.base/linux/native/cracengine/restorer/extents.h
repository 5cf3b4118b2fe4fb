/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_EXTENTS_H
#define CRAC_EXTENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "image/process_plan.h"
#include "restore/plan.h"

/* How a restore fills the JVM's private memory from the image's file, on this host and with these options. */

typedef enum {
    EXTENT_READ,
    EXTENT_FIRST, /* is read from the file of the first pages, at an offset in that */
    EXTENT_MAPPED,
    EXTENT_LAZY,
} ExtentKind;

typedef struct {
    uint64_t address, length, offset;
    ExtentKind kind;
} ImageExtent;

typedef struct {
    ImageExtent* all; /* by address */
    size_t count;
    size_t* first; /* for each of the plan's mappings, and for the end */
} Extents;

Extents extents_choose(const ProcessPlan* process, const RestorePlan* plan, int memory_file);

#endif
