/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_DESCRIPTORS_H
#define CRAC_DESCRIPTORS_H

#include <stdbool.h>

#include "inventory/inventory.h"
#include "util/error.h"

/* Turns the JVM's claims into recipes, locks and checks. This process has those descriptors too. */
bool descriptors_add(Inventory* inventory, Error* error);

/* Whether a descriptor has only kept its number free, for the callers of a tool. */
bool is_left_to_callers(const Manifest* manifest, int fd, const char* path);

#endif
