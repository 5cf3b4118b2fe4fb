/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_MULTICAST_RECIPE_H
#define CRAC_MULTICAST_RECIPE_H

#include <stdbool.h>

#include "util/error.h"

/*
 * The words at the end of a datagram socket's recipe: its groups, their sources, and
 * the interface that it sends on. Interfaces go by name, since other hosts number them otherwise.
 */

/* Each word follows a space. */
char* multicast_recipe(int fd);

bool multicast_recipe_apply(int fd, const char* words, Error* error);

#endif
