/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PRUNE_H
#define CRAC_PRUNE_H

#include <stdbool.h>

#include "listing.h"
#include "place.h"
#include "util/error.h"

/*
 * Removes the generations that were replaced long enough ago, and starts that time for the others.
 * The previous one, which may be NULL, was replaced just now.
 */
bool prune_old(const Place* place, const Listing* listing, const char* published, const char* previous, Error* error);

/* Removes every generation that is not sealed at once, and drops it from the listing. */
bool prune_plain(const Place* place, Listing* listing, Error* error);

#endif
