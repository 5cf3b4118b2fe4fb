/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_HOST_CHECK_H
#define CRAC_HOST_CHECK_H

#include "manifest.h"
#include "path_set.h"

/*
 * Whether this host and user have what an image needs, other than a CPU and the
 * files that have guards. It passes over the absent paths, which are about to be
 * put back. With whole, it reads all of each file.
 */
bool host_check(const Manifest* manifest, const PathSet* absent, bool whole);

/* The same, with the temporary files, the locks and the guards. It changes nothing. */
bool host_verify(int generation, const Manifest* manifest, bool whole);

/* Whether a process may use all the addresses that it could on Linux. */
bool host_check_address_space(void);

/* Whether a copy gets its program break and its /proc/self/cmdline back. */
bool host_can_set_memory_layout(void);

#endif
