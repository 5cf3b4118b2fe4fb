/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_EXTRAS_H
#define CRAC_EXTRAS_H

#include <stdbool.h>

#include "block_sums.h"
#include "head.h"
#include "image/manifest.h"
#include "place.h"
#include "util/error.h"

/*
 * The two objects that jcrac push adds to a generation. They only make a restore quicker, so one that is missing,
 * damaged or of a later version is done without.
 */

/* Leaves the head empty if there is none to use. */
bool extras_get_head(const Place* place, const Manifest* manifest, Head* head, Error* error);

/* Sets NULL if there are none to use. */
bool extras_get_sums(const Place* place, const Manifest* manifest, BlockSums** sums, Error* error);

#endif
