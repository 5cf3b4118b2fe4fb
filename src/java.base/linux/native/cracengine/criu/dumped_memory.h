/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_DUMPED_MEMORY_H
#define CRAC_DUMPED_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "criu/dump_file.h"
#include "image/manifest.h"
#include "util/error.h"
#include "util/file_io.h"

/* The JVM's private memory in a dump that is not yet published, to be searched and changed. */

/* The pages at an address. */
typedef struct {
    uint64_t address, offset, length;
} Extent;

typedef struct {
    int fd;
    const char* bytes;
    uint64_t size;
    Extent* extents; /* in order of both address and offset */
    size_t extent_count;
} DumpedMemory;

/* Reads CRIU's pagemap, and gives the manifest its memory part and its spans. */
bool dumped_memory_open(DumpedMemory* memory, Manifest* manifest, int generation, Error* error);
void dumped_memory_close(DumpedMemory* memory);

/* Fills in only the size and the extents, from any pagemap. Returns the name of the part that has the pages, or NULL.
 */
char* dumped_memory_read_extents(DumpedMemory* memory, DumpFile* pagemap, Error* error);

/* The part of the file that has what starts at an address, up to a gap. It is empty if the dump lacks that page. */
Section dumped_memory_at(const DumpedMemory* memory, uint64_t address);

bool dumped_memory_erase(const DumpedMemory* memory, Section section, Error* error);

/* Whether a span is of the C library or other native code, and not one that HotSpot manages. */
bool span_is_native(const Range* span);

#endif
