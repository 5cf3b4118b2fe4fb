/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CARRY_H
#define CRAC_CARRY_H

#include <stdbool.h>
#include <stdint.h>

#include "image/image_writer.h"
#include "inventory/inventory.h"
#include "util/error.h"

/* Puts temporary and deleted files into the image. */

/* Notes which of them each copy is to have for itself. Child processes that are kept would not follow. */
void carry_add_own_paths(Inventory* inventory);

/* Adds what the class library has listed, with all that is below it. */
bool carry_add_temporary(Inventory* inventory, Error* error);

/*
 * Adds a deleted file, once, and returns its index or -1. For a file that is
 * only mapped the descriptor is -1, and the size is where the mapping ends.
 */
long carry_add_deleted(Inventory* inventory, const char* path, ino_t inode, uint64_t size, int fd, Error* error);

/* Writes the content of all that was added. */
bool carry_write(const Inventory* inventory, const ImageWriter* writer, Error* error);

#endif
