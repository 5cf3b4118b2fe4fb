/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_UNPACK_PLACE_H
#define CRAC_UNPACK_PLACE_H

#include <stdint.h>

/*
 * Pages that are unpacked into memory cannot be dropped, and one that the copy writes exists twice until the JVM has
 * noticed. So under a tight limit they go to a disk, where they cost what those of a plain image do.
 */

/* Returns a file without a name for so many bytes, or -1 if memory will do, or if no disk can be had. */
int unpack_place_on_disk(const char* name, uint64_t size, const char* cache_path);

#endif
