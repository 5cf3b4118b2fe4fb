/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_SOCKET_RECIPE_H
#define CRAC_SOCKET_RECIPE_H

#include <stdbool.h>

#include "recipes/listeners.h"
#include "util/error.h"

/* The recipe for a listening or bound socket with the same address and options, or NULL. */
char* socket_recipe(int fd, Error* error);

/* Takes what follows the word "socket". Returns -1 if the socket cannot be had. */
/* One that roams takes another port if its own is in use. */
int socket_recipe_open(const char* recipe, const Listeners* listeners, bool roams, bool may_listen, Error* error);

#endif
