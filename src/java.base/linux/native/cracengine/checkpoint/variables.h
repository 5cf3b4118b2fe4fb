/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_VARIABLES_H
#define CRAC_VARIABLES_H

#include <stdbool.h>

#include "criu/dumped_memory.h"
#include "image/manifest.h"
#include "util/error.h"
#include "util/message.h"

/* Keeps the JVM's environment out of its image. A copy gets that of its restore command. */

/*
 * Erases each value from the C library's strings, unless native code has kept a pointer to it. Then it searches the
 * dump for the values, and lists those that are still there, because the program has read them. It searches for all
 * under jcrac build, for none in a clone, and otherwise for those that look like secrets.
 */
bool variables_erase(Manifest* manifest, const DumpedMemory* memory, int generation, const Message* request,
                     Error* error);

#endif
