/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PREFETCH_H
#define CRAC_PREFETCH_H

#include "cached_parts.h"
#include "cracimage.h"
#include "handover.h"

/* What a restore does with the working set of a trained image. */

/* Starts a process that brings it into the page cache, in the order of the files. Failure only costs time. */
void prefetch_from_disk(Handover* handover, int generation, const Manifest* manifest, const CachedParts* cached,
                        const WorkingSet* set);

/* Has the JVM fault it in, on a thread of its own. Unless its memory is complete, nothing else is touched. */
bool prefetch_into_jvm(Handover* handover, const WorkingSet* set, bool is_complete);

#endif
