/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CACHED_PARTS_H
#define CRAC_CACHED_PARTS_H

#include <stdbool.h>

#include "cracimage.h"
#include "image/manifest.h"
#include "image/unpacked_cache.h"
#include "options.h"

/* What a restore takes from the user's cache of unpacked images, and what it adds. A failure only costs time. */
typedef struct {
    UnpackedCache cache;
    int* entries;      /* for each part of the manifest, a descriptor or -1 */
    bool lacks_any;    /* of the parts that need unpacking */
    bool lacks_memory; /* the JVM's private memory is among those */
} CachedParts;

/* Whether a part holds memory that a back end cannot take as it is stored. */
bool needs_unpacking(const Image* image, const FileRecord* part);

/* Its descriptors are no lower than the floor. */
CachedParts cached_parts_find(const Image* image, const Options* options, int floor);

/* Adds the missing ones. */
void cached_parts_complete(const Image* image, const Options* options);

/* Removes what the cache has of the image that a store had at this URL before. The download is the new one's entry. */
void cached_parts_follow_store(const char* url, const char* download, const Manifest* manifest, const Options* options);

#endif
