/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_DUMP_OBSTACLES_H
#define CRAC_DUMP_OBSTACLES_H

#include <stdbool.h>
#include <sys/types.h>

#include "image/manifest.h"
#include "util/error.h"

/*
 * After CRIU has failed. If the host allows no dump of that process at all, this puts the
 * reason in the place of CRIU's error, which only names the first step that met it.
 */
void name_dump_obstacle(pid_t jvm, Error* error);

/* How long CRIU may take to stop the JVM. */
int dump_seconds_to_freeze(pid_t jvm);

/* CRIU dumps such a timer, and no restore could make it again. */
bool dump_has_no_tied_timer(const Manifest* manifest, Error* error);

#endif
