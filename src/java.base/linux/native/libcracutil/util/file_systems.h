/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_FILE_SYSTEMS_H
#define CRAC_FILE_SYSTEMS_H

#include <stdbool.h>

/* The directory that has a path. The path stays as it is. */
char* parent_path(const char* path);

/* Removes a path and as much as it can of what is below it. It follows no link. */
void remove_tree(const char* root);

/* Whether the file system that has this path, or would have it, keeps its files in memory. */
bool is_in_memory(const char* path);

/* Whether another host can remove an open file, after which a mapping of it faults. */
bool is_on_network(int fd);

#endif
