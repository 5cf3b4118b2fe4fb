/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_TRUSTED_WAY_H
#define CRAC_TRUSTED_WAY_H

#include <stdbool.h>
#include <sys/stat.h>
#include <sys/types.h>

#include "util/error.h"

/*
 * Reaches a place in a directory that other users may write to, such as /tmp. There, only what belongs to this user,
 * to root or to the image's owner, who chose the code anyway, is accepted. Each step is taken by descriptor, so what
 * has been checked is what is used.
 */

#define WAY_MISSING (-2)

/* Returns a descriptor for the *at calls, or -1 with an error, or WAY_MISSING. With create, it makes what is missing.
 */
int way_open_directory(uid_t image_owner, const char* path, bool create, Error* error);

/* Whether an entry of that directory is accepted. The path is for the error. */
bool way_accepts(uid_t image_owner, int directory, const struct stat* entry, const char* path, Error* error);

#endif
