/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_MAPPINGS_H
#define CRAC_MAPPINGS_H

#include <stdbool.h>

#include "inventory/inventory.h"
#include "util/error.h"

/* Adds the files that the JVM maps, other than the ones whose content CRIU puts into the image. */
bool mappings_add(Inventory* inventory, Error* error);

#endif
