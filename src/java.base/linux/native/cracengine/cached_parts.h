/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CACHED_PARTS_H
#define CRAC_CACHED_PARTS_H

#include "cracimage.h"
#include "handover.h"
#include "options.h"

/* What a restore takes from the user's cache of unpacked images, and what it adds. A failure only costs time. */
typedef struct {
    UnpackedCache cache;
    int* entries;           /* for each part of the manifest, a descriptor or -1 */
    bool lacks_any;         /* of the packed parts */
    bool lacks_memory;      /* the JVM's private memory is among those */
} CachedParts;

CachedParts cached_parts_find(const Handover* handover, int generation, const Manifest* manifest, const Options* options);

/* Removes what the cache has of the image that a store had at this URL before. The download is the new one's entry. */
void cached_parts_follow_store(const char* url, const char* download, const Manifest* manifest, const Options* options);

/* Starts a process that adds the missing ones once the copy has started. */
void cached_parts_complete(const CachedParts* cached, Handover* handover, int generation, const Manifest* manifest,
                           const Options* options);

#endif
