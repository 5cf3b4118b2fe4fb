/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_ADDRESS_SPACE_H
#define CRAC_ADDRESS_SPACE_H

#include <stdbool.h>
#include <stddef.h>

#include "image/process_plan.h"
#include "restorer/extents.h"
#include "restorer/script.h"

/*
 * The JVM's memory, as it takes shape within this process. A mapping is made at once if this program has nothing at
 * its address, which is nearly always so. The others wait for the script.
 */
typedef struct {
    const ProcessPlan* plan;
    Extents extents;
    int memory_file, first_pages_file;
    int faults;   /* the userfaultfd for lazy extents */
    bool* is_put; /* for each mapping: whether it has been made */
} AddressSpace;

/* The most that a mapping takes of a script, beside its extents and guards. */
#define CALLS_PER_MAPPING 12
#define CALLS_PER_EXTENT  2

/* Makes a mapping at once, unless its place is taken. The script is one for that. A file's descriptor, or -1. */
void address_space_try(AddressSpace* space, size_t index, int fd, Script* at_once);

/* Lists the calls that unmap all but the mappings that have been made and the area, up to an address. */
void address_space_clear(const AddressSpace* space, const char* area, size_t size, uint64_t top, Script* script);

/* Lists the calls for a mapping that has not been made. */
void address_space_list(const AddressSpace* space, size_t index, int fd, Script* script);

/* Lists the calls that finish all mappings. */
void address_space_finish(const AddressSpace* space, Script* script);

#endif
