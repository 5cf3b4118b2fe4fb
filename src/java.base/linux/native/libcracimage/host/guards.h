/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_GUARDS_H
#define CRAC_GUARDS_H

#include <stdbool.h>

#include "image/manifest.h"
#include "util/error.h"
#include "util/path_set.h"
#include "util/strings_list.h"

/* Whether the JVM's writable files, and their neighbours, are still those that its memory describes. */

/* Whether a guard of this mode can refuse a restore. */
bool guard_is_strict(const char* mode);

/* Passes over the absent paths, which are about to be put back. Changes that refuse nothing go to the warnings, or
 * NULL. */
bool guards_check(const Manifest* manifest, const PathSet* absent, Strings* warnings, Error* error);

#endif
