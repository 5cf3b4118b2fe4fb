/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_RECORDED_INPUTS_H
#define CRAC_RECORDED_INPUTS_H

#include <stdbool.h>

#include "image/image_writer.h"
#include "inventory/inventory.h"
#include "util/error.h"

/* Writes the part with the inputs that the JVM has recorded. This process has the JVM's environment. */
bool recorded_inputs_write(const Inventory* inventory, const ImageWriter* writer, Error* error);

#endif
