/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_KNOWN_MEMORY_H
#define CRAC_KNOWN_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

#include "cracimage.h"
#include "image/manifest.h"
#include "image/unpacked_cache.h"
#include "options.h"
#include "pages/page_stream.h"
#include "util/error.h"

/* The plain memory of a local image has no checks of its own, so it is read once on each host, and after each change.
 */

typedef struct {
    const FileRecord* record;
    PageSource* source;
    struct stat file;
} UnknownPart;

/* The parts that this host has not seen whole as they are now. */
typedef struct {
    const char* directory;
    UnpackedCache cache;
    UnknownPart* parts;
    size_t count;
    bool has_damaged; /* whether one has been seen, and was not whole */
} UnknownMemory;

void known_memory_list_unknown(UnknownMemory* unknown, const Image* image, const Options* options);

bool known_memory_open(UnknownMemory* unknown, const Image* image, Error* error);

/* Reads them once they are open, and remembers the result. */
bool known_memory_check(const UnknownMemory* unknown, Error* error);

void UnknownMemory_cleanup(UnknownMemory* unknown);

/* For an image that this process has just written to the directory. */
void known_memory_remember(const char* directory, int generation, const Manifest* manifest, const Options* options);

#endif
