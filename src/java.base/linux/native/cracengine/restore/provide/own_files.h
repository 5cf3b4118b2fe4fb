/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_OWN_FILES_H
#define CRAC_OWN_FILES_H

#include <stdbool.h>

#include "restore/plan.h"
#include "util/error.h"

/*
 * The temporary files that each copy has for itself. A copy that is alone with them takes them at their real paths,
 * where native code and other processes find them too. Any other gets them in a folder of its own, to which the
 * class library leads it.
 */

/* Takes the leases, and changes the manifest's paths to where the copy has its files. */
bool own_files_place(RestorePlan* plan, bool carry, Error* error);

/* Once they are put back, gives the plan the moved files that the JVM maps. */
bool own_files_give_mapped(RestorePlan* plan, Error* error);

/* Whether a path is that of the folder of some copy. */
bool own_files_is_folder(const char* path);

/* Whether the recipe is for one of those leases. */
bool own_files_is_lease(const char* recipe);

#endif
