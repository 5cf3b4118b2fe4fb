/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_OPENING_H
#define CRAC_OPENING_H

#include "cracimage.h"
#include "options.h"
#include "restore/helper/helper.h"
#include "util/error.h"

/*
 * Opens the image of a restore, in a directory or in a store, and checks its signature and unseals it as the options
 * say. Returns NULL if it fails.
 */
Image* opening_image(const char* place, const Options* options, Helper* helper, Error* error);

#endif
