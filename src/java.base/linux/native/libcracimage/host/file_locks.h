/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_FILE_LOCKS_H
#define CRAC_FILE_LOCKS_H

#include <stdbool.h>

#include "image/manifest.h"
#include "util/error.h"

/*
 * Takes a lock on an open file, or fails at once. A POSIX lock becomes one of the
 * open file instead, since a process loses those when it closes any other descriptor of the file.
 */
bool file_lock_take(const Lock* lock, int fd, Error* error);

/* Whether no other process has the lock now. */
bool file_lock_is_free(const Lock* lock, Error* error);

#endif
