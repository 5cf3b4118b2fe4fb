/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_NEIGHBOURS_H
#define CRAC_NEIGHBOURS_H

#include <stdbool.h>
#include <sys/stat.h>

#include "image/manifest.h"
#include "util/error.h"

typedef bool (*NeighbourVisitor)(const char* path, const struct stat* status, void* context, Error* error);

/* Visits the files that the record stands for, as they are now. This process's stdout and stderr are none of them. */
bool neighbours_visit(const Neighbours* neighbours, NeighbourVisitor visit, void* context, Error* error);

#endif
