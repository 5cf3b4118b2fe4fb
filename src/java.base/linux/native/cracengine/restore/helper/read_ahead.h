/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_READ_AHEAD_H
#define CRAC_READ_AHEAD_H

#include "cracimage.h"
#include "options.h"

/* Brings the working set of a trained image into the page cache, in the order of the files. Failure only costs time. */
void read_ahead_image(const Image* image, const Options* options);

#endif
