/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CODE_H
#define CRAC_CODE_H

#include <stdbool.h>

#include "inventory/inventory.h"
#include "util/error.h"

/* Where the JVM's code came from, so that a copy does not stand in for another version. */

/* Adds the class path, the links on the way to it, and the files of loaded classes. */
bool code_add(Inventory* inventory, Error* error);

#endif
