/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_HOST_CHECK_H
#define CRAC_HOST_CHECK_H

#include <stdbool.h>

#include "cracimage.h"
#include "image/manifest.h"
#include "util/error.h"
#include "util/path_set.h"
#include "util/strings_list.h"

/*
 * Whether this host and user have what an image needs, other than a CPU and the
 * files that have guards. It passes over the absent paths, which are about to be
 * put back. It reads only the files that are in doubt, or all if that is NULL.
 * With whole, it reads all of each file.
 */
bool host_check(const Manifest* manifest, const PathSet* absent, const PathSet* in_doubt, bool whole, Error* error);

/* The same, with the temporary files, the locks and the guards. It changes nothing. The warnings may be NULL. */
bool host_verify(const Image* image, bool whole, Strings* warnings, Error* error);

/* Whether a process may use all the addresses that it could on Linux. */
bool host_check_address_space(Error* error);

/* Whether a copy gets its program break and its /proc/self/cmdline back. */
bool host_can_set_memory_layout(void);

#endif
