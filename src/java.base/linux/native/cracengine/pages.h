/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PAGES_H
#define CRAC_PAGES_H

#include "cached_parts.h"
#include "cracimage.h"
#include "handover.h"

/* Makes the parts that hold memory fit for CRIU, which knows nothing of packed files. */

/* Gives CRIU its own files from memory, where it cannot read them as they are stored. */
bool pages_provide_small_parts(Handover* handover, int generation, const Manifest* manifest);

/*
 * Takes them from the cache, or else unpacks them, and leaves what is lazy to a page server.
 * Nothing is lazy, and the laziness says so, if they go to a disk.
 */
bool pages_unpack(Handover* handover, int generation, const Manifest* manifest, const CachedParts* cached,
                  const WorkingSet* set, Laziness* laziness);

/*
 * For training. The kernel maps the cached neighbours of each page that faults,
 * and those would look touched. So the JVM's memory gets a file that is not cached.
 */
bool pages_provide_uncached(Handover* handover, int generation, const Manifest* manifest);

#endif
