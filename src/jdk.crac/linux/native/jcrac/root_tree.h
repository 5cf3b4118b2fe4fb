/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_ROOT_TREE_H
#define JCRAC_ROOT_TREE_H

#include "cracimage.h"

/* A directory that is filled with files of this host, at their paths. */
typedef struct {
    const char* path;
    PathSet left_out;       /* real paths */
    PathSet filled;         /* the directories whose content is there */
    uint64_t bytes;
} RootTree;

/*
 * Adds an absolute path, with the directories and links on the way to it. With deep, a
 * directory gets its content. What does not exist, and what the kernel makes up, is passed over.
 */
bool root_tree_add(RootTree* tree, const char* path, bool deep);

#endif
