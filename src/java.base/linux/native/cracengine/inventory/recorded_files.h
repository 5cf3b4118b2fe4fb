/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_RECORDED_FILES_H
#define CRAC_RECORDED_FILES_H

#include <stdint.h>

#include "crac_protocol.h"
#include "inputs/inputs.h"
#include "inventory/inventory.h"
#include "util/path_set.h"

/* The files that are no inputs, because the manifest has a word on them. */
typedef struct {
    const Inventory* inventory;
    PathSet files;
    PathSet above; /* the directories of those that a restore creates, and of the image */
} KnownFiles;

void known_files_find(KnownFiles* known, const Inventory* inventory, const char* image_directory);
void KnownFiles_cleanup(KnownFiles* known);

/* Adds a path that the JVM has used, unless it is no input. The time is that of its reading, or 0. */
void recorded_files_add(Inputs* inputs, const KnownFiles* known, CracInput kind, const char* name, const char* reader,
                        int64_t millis);

#endif
