/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_LISTING_H
#define CRAC_LISTING_H

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

#include "place.h"
#include "util/error.h"

typedef struct {
    char* file;
    time_t modified; /* by the store's clock */
} StoredFile;

typedef struct {
    char* name;
    StoredFile* files;
    size_t count;
} StoredGeneration;

/* The generations under a place, whether they are published or not. */
typedef struct {
    StoredGeneration* generations;
    size_t count;
} Listing;

bool listing_read(Listing* listing, const Place* place, Error* error);

void StoredGeneration_cleanup(StoredGeneration* generation);
void Listing_cleanup(Listing* listing);

/* Returns NULL if it is not there. */
StoredGeneration* listing_find(const Listing* listing, const char* name);

#endif
