/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_PRIVATE_PLACE_H
#define JCRAC_PRIVATE_PLACE_H

#include <stdbool.h>

#include "util/error.h"

/* A directory that lasts for as long as this process does, however that ends. */
typedef struct {
    char* path;
    int remover; /* a pipe to the child that removes it */
} PrivatePlace;

bool private_place_make(PrivatePlace* place, Error* error);

/* Lets it outlive this process. */
void private_place_keep(PrivatePlace* place);

/* Returns when it is gone, unless it is to be kept. */
void private_place_end(PrivatePlace* place);

#endif
