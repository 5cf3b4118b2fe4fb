/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PLATFORM_NAMES_H
#define CRAC_PLATFORM_NAMES_H

#include <stdbool.h>

#include "util/path_set.h"

/* What shells, terminals, service managers and clusters set, and no program is configured by. */

/* Kubernetes gives a pod some variables for each service of its namespace. This adds the names of those services. */
void find_services(PathSet* services, char* const* environment);

/* Whether a variable counts only when a program asks for it by name. */
bool is_platform_variable(const char* name, const PathSet* services);

/* Whether it does not even count then. It only says where the program runs, and libraries ask for it unbidden. */
bool is_place_variable(const char* name);

/* Whether an absolute path is such a file, or one of the kernel's. Of some, only the presence is no input. */
bool is_platform_path(const char* path, bool is_read);

/* Whether the JDK follows a change of a system property, so that it counts only when a program asks for it by name. */
bool is_renewed_property(const char* name);

#endif
