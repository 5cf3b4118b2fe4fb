/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_REPACKING_H
#define CRAC_REPACKING_H

#include <stdbool.h>
#include <stdint.h>

#include "cracimage.h"
#include "image/image_writer.h"
#include "image/working_set.h"
#include "pages/codec.h"
#include "util/error.h"

/*
 * Writes all memory of an image anew, for a revision, with the first pages of that working set.
 * CODEC_NONE unpacks it. A chunk size of 0 is the codec's default.
 */
bool repacking_write(const Image* image, const WorkingSet* set, Codec codec, uint32_t chunk_size,
                     const ImageWriter* writer, Error* error);

#endif
