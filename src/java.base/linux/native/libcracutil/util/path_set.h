/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PATH_SET_H
#define CRAC_PATH_SET_H

#include <stddef.h>

/* Finds records by their paths. Starts out zeroed. */
typedef struct {
    void* tree;
} PathSet;

/* Does nothing if the path is there already. */
void path_set_add(PathSet* set, const char* path, size_t index);

void PathSet_cleanup(PathSet* set);

/* The index that the path was added with, or -1. */
long path_set_find(const PathSet* set, const char* path);

/* The same for the path, or else for the nearest directory above it. */
long path_set_find_above(const PathSet* set, const char* path);

#endif
