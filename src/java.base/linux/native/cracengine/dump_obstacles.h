/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_DUMP_OBSTACLES_H
#define CRAC_DUMP_OBSTACLES_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * After CRIU has failed. If the host allows no dump of that process at all, this puts the
 * reason in the place of CRIU's error, which only names the first step that met it.
 */
void name_dump_obstacle(pid_t jvm);

#endif
