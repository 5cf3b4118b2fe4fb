/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_FINGERPRINT_H
#define CRAC_FINGERPRINT_H

#include <stdbool.h>

#include "image/manifest.h"
#include "util/error.h"

/*
 * A file that the JVM maps or reads is known by its path, its size and the
 * checksum of a small part that changes whenever the rest does, or of all of it
 * if it has no such part. Times, inode, owner and mode do not count, because
 * copying an image layer changes them.
 */
bool fingerprint_take(FileRecord* file, const char* path, Error* error);

/* Reads all of the file, unless taking the fingerprint has. */
bool fingerprint_add_checksum(FileRecord* file, Error* error);

/* Whether the file at another path is a copy. */
bool fingerprint_fits(const FileRecord* file, const char* path);

/* With whole, it also reads all of the file and compares its checksum. */
bool fingerprint_check(const FileRecord* file, bool whole, Error* error);

#endif
