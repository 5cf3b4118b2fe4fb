/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_REVISION_H
#define JCRAC_REVISION_H

#include "commands.h"
#include "cracimage.h"

/* A new generation that is made from the published one. Copies that run from the old one are not disturbed. */

typedef struct {
    /* Whether a part is left out. */
    bool (*replaces)(const char* part);
    /* Writes what comes instead. */
    bool (*write)(const Image* image, const ImageWriter* writer, const void* context);
    const void* context;
    PublicKeys recipients;
} Revision;

/* The one that packs, or unpacks. */
Revision pack_revision(const Request* request);

/* Sets the new image's bytes on disk, and says if that voids a signature. If this fails, the published image stays as it is. */
bool revision_publish(Image* image, const Revision* revision, uint64_t* allocated);

/* Makes an image, as it is, the one of another directory. */
bool revision_publish_in(Image* image, const char* directory, uint64_t* allocated);

#endif
