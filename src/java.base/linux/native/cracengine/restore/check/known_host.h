/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_KNOWN_HOST_H
#define CRAC_KNOWN_HOST_H

#include <stdbool.h>

#include "cracimage.h"
#include "options.h"
#include "util/error.h"
#include "util/path_set.h"

/*
 * As host_check. It reads no file that is known to be unchanged: by the image's stamp on the host of its checkpoint,
 * and elsewhere by the one that an earlier restore has left in the user's cache.
 */
bool known_host_check(const Image* image, const PathSet* absent, const Options* options, Error* error);

#endif
