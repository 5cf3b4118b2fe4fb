/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_WALK_H
#define CRAC_WALK_H

#include <stdbool.h>
#include <sys/stat.h>

#include "util/error.h"

typedef enum { WALK_ON, WALK_PAST, WALK_FAILED } WalkStep;

/* WALK_PAST leaves out what is in a directory. */
typedef WalkStep (*WalkVisitor)(const char* path, const struct stat* status, int depth, void* context, Error* error);

/*
 * Visits a path and all that is below it, a directory before its content. It
 * follows no link, and passes over images and over what cannot be examined.
 */
bool walk(const char* root, WalkVisitor visit, void* context, Error* error);

#endif
