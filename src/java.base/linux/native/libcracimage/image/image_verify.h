/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_IMAGE_VERIFY_H
#define CRAC_IMAGE_VERIFY_H

#include <stdbool.h>

#include "cracimage.h"
#include "image/manifest.h"
#include "pages/page_stream.h"
#include "util/error.h"

/* Whether an image is as it was written. */

/* Whether its generation has all of its files, with their sizes. */
bool image_verify_sizes(const Image* image, Error* error);

/* Every byte of one part. */
bool image_verify_part(const Image* image, const FileRecord* part, Error* error);
bool image_verify_opened_part(const PageSource* source, const FileRecord* part, Error* error);

/* Every byte of every part. */
bool image_verify_parts(const Image* image, Error* error);

/* The same, and that what is packed unpacks. */
bool image_verify(const Image* image, Error* error);

/* Only the dump's own small files, whose content a restore trusts. */
bool image_verify_small_parts(const Image* image, Error* error);

/* Whether a part is one of those. */
bool image_is_small_part(const char* part);

#endif
