/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_SUPERVISOR_H
#define CRAC_SUPERVISOR_H

#include <sys/types.h>

#include "options.h"
#include "util/error.h"
#include "util/strings_list.h"

/*
 * A JVM that keeps its pid cannot be the restore command's own process. This
 * restores it as a child, passes signals on to it, and exits as it does.
 * Returns only if the restore fails.
 */
void supervise(Strings* command, const Options* options, pid_t jvm, Error* error);

#endif
