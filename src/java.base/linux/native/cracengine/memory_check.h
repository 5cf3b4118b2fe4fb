/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_MEMORY_CHECK_H
#define CRAC_MEMORY_CHECK_H

#include "cracimage.h"
#include "handover.h"
#include "options.h"

/* The plain memory of a local image has no checks of its own, so it is read once on each host, and after each change. */

/*
 * Checks the parts that this host has not seen as they are now. If it may, it leaves that to a process that
 * begins once the copy has started, and has the copy ended if it finds damage.
 */
bool memory_check(Handover* handover, int generation, const Manifest* manifest, const Options* options, bool may_wait);

/* For an image that this process has just written to the directory. */
void memory_check_remember(const char* directory, int generation, const Manifest* manifest, const Options* options);

#endif
