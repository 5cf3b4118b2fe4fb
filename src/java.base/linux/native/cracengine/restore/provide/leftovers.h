/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_LEFTOVERS_H
#define CRAC_LEFTOVERS_H

#include <stdbool.h>

#include "image/manifest.h"
#include "util/error.h"
#include "util/path_set.h"

/*
 * What an earlier copy has written to its own temporary files. A normal start would have left that behind, and it
 * may be a result or a log. So it is never removed, but moved into a directory beside them.
 */

bool leftovers_is_name(const char* name);

/* Clears the own paths of all but the files that are as the image has them. The set is that of carried_survey. */
bool leftovers_set_aside(const Manifest* manifest, const PathSet* absent, Error* error);

/* Of a folder that no copy uses, removes what the image has below that directory, and keeps the rest. */
void leftovers_sift(const char* folder, const Manifest* manifest, const char* directory);

#endif
