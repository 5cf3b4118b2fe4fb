/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_RECIPE_H
#define CRAC_RECIPE_H

#include <stdbool.h>

/* A recipe is a line of text from which a restore makes a descriptor that the image leaves out. */

/* The recipe for the same file or listening socket, or NULL. */
char* recipe_to_reopen(int fd);

/* The recipe for a harmless stand-in. */
char* recipe_to_detach(int fd);

/*
 * Opens a descriptor, or returns -1. If only a stand-in for it can be had, on
 * which all I/O fails, *failed is set and so is the problem.
 */
int recipe_open(const char* recipe, bool* failed);

#endif
