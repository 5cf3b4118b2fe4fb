/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_REVISION_H
#define CRAC_REVISION_H

#include <stdbool.h>
#include <stdint.h>

#include "cracimage.h"
#include "image/image_writer.h"
#include "image/keys.h"
#include "image/working_set.h"
#include "util/error.h"

/* A new generation that is made from the published one. Copies that run from the old one are not disturbed. */
typedef struct {
    /* Whether a part is left out. */
    bool (*replaces)(const char* part);
    /* Writes what comes instead. */
    bool (*write)(const Image* image, const ImageWriter* writer, const void* context, Error* error);
    const void* context;
    PublicKeys recipients;
} Revision;

/*
 * Sets the new image's bytes on disk, and says if that voids a signature. If this fails, the published image stays
 * as it is. Either way, no part of the old one can be opened afterwards.
 */
bool revision_publish(Image* image, const Revision* revision, uint64_t* allocated, Error* error);

/* The same for two kinds of revision. */
bool revision_sign(Image* image, const SecretKey* key, Error* error);
bool revision_train(Image* image, const WorkingSet* set, Error* error);

/* What the second replaces, and what it writes. The context is a WorkingSet. */
bool revision_is_of_training(const char* part);
bool revision_write_working_set(const Image* image, const ImageWriter* writer, const void* context, Error* error);

/* Makes an image, as it is, the one of another directory. */
bool revision_publish_in(Image* image, const char* directory, uint64_t* allocated, Error* error);

#endif
