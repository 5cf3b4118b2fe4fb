/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_LIBC_LAYOUT_H
#define CRAC_LIBC_LAYOUT_H

#include <stdbool.h>

#include "util/error.h"
#include "util/strings_list.h"

/*
 * Tells CRIU where the C library keeps a thread's id. This program has the JVM's
 * library: CRIU checks that at a dump, and the manifest does at a restore.
 */
bool libc_add_layout(Strings* criu_command, Error* error);

#endif
