/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_READ_AHEAD_H
#define CRAC_READ_AHEAD_H

#include <stdbool.h>

#include "cracimage.h"
#include "image/working_set.h"
#include "options.h"
#include "restore/provide/cached_parts.h"

/* False if a sample of the working set is in the page cache. */
bool read_ahead_is_needed(const Image* image, const CachedParts* cached, const WorkingSet* set);

/* Whether some of the packed memory of a local image is not in the page cache. */
bool read_ahead_lacks_packed(const Image* image);

/* Brings the working set of a trained image into the page cache, in the order of the files. Failure only costs time. */
void read_ahead_image(const Image* image, const Options* options, bool is_lazy);

#endif
