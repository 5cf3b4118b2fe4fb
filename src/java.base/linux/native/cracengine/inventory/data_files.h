/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_DATA_FILES_H
#define CRAC_DATA_FILES_H

#include <stdbool.h>

#include "inventory/inventory.h"
#include "util/error.h"

/* Gives guards to the files that the JVM may write to, and finds the others that belong with them. */

/* A file that has a guard keeps the stricter one. */
bool data_files_add(Inventory* inventory, const char* path, const char* mode, Error* error);

/* Also takes in its neighbours: its whole directory if it is a lock file, or else the series that its name is of. */
bool data_files_add_open(Inventory* inventory, const char* path, const char* mode, const char* neighbours_mode,
                         bool locked, Error* error);

/* All that is in a directory must stay the same. */
bool data_files_add_directory(Inventory* inventory, const char* path);

/* Reads the neighbours, once all open and mapped files have their guards. */
bool data_files_add_neighbours(Inventory* inventory, Error* error);

#endif
