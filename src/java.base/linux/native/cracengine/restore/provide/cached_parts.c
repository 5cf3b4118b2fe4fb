/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <string.h>

#include "cracimage.h"
#include "image/cache_notes.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "image/unpacked_cache.h"
#include "options.h"
#include "restore/provide/cached_parts.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"

bool needs_unpacking(const Image* image, const FileRecord* part) {
    return is_packed_name(part->path) || (holds_memory(part->path) && !image_is_direct(image));
}

static UnpackedCache open_cache(const Image* image, const Options* options) {
    UnpackedCache cache = NO_CACHE;
    bool is_mapped_as_it_is = image_is_direct(image) && !manifest_is_packed(image_manifest(image));
    /* verify asks about the image's own bytes. */
    if (is_mapped_as_it_is || image_is_protected(image) || options->verify || options->cache_bytes == 0) {
        return cache;
    }
    SCOPED(Error) error = { 0 };
    if (!cache_open(&cache, options->cache, true, &error) && options->cache != NULL) {
        fprintf(stderr, "Warning: %s; the restore goes on without it\n", error_text(&error));
    }
    return cache;
}

CachedParts cached_parts_find(const Image* image, const Options* options, int floor) {
    const Manifest* manifest = image_manifest(image);
    CachedParts cached = { .cache = open_cache(image, options),
                           .entries = allocate(manifest->part_count * sizeof(int)) };
    cached.cache.directory = raise_descriptor(cached.cache.directory, floor);
    for (size_t i = 0; i < manifest->part_count; i++) {
        const FileRecord* part = &manifest->parts[i];
        cached.entries[i] = -1;
        if (!needs_unpacking(image, part)) {
            continue;
        }
        if (cached.cache.directory >= 0) {
            cached.entries[i] = raise_descriptor(cache_find(&cached.cache, image, part), floor);
        }
        if (cached.entries[i] < 0) {
            cached.lacks_any = true;
            cached.lacks_memory |= part == manifest_memory_part(manifest);
        }
    }
    return cached;
}

void cached_parts_complete(const Image* image, const Options* options) {
    const Manifest* manifest = image_manifest(image);
    SCOPED(UnpackedCache) cache = open_cache(image, options);
    for (size_t i = 0; i < manifest->part_count; i++) {
        const FileRecord* part = &manifest->parts[i];
        if (needs_unpacking(image, part) && !cache_add(&cache, image, part, options->cache_bytes, IGNORE_ERROR)) {
            break;
        }
    }
    /* Whoever replaced the image meanwhile has found no entry to remove. */
    SCOPED(Manifest) published = { 0 };
    if (image_directory(image) != NULL && image_peek(image_directory(image), &published, IGNORE_ERROR)) {
        cache_forget_replaced(&cache, manifest, &published);
    }
}

void cached_parts_follow_store(const char* url, const char* download, const Manifest* manifest,
                               const Options* options) {
    SCOPED(UnpackedCache) cache = NO_CACHE;
    if (options->cache_bytes == 0 || !cache_open(&cache, options->cache, false, IGNORE_ERROR)) {
        return;
    }
    OWNED char* names = copy_text(download);
    for (const FileRecord* part = manifest->parts; part < manifest->parts + manifest->part_count; part++) {
        if (holds_memory(part->path)) {
            OWNED char* name = cache_entry_name(manifest, part);
            append_text(&names, " %s", name);
        }
    }
    char* earlier = note_read(cache.directory, url);
    for (const char* name; (name = strsep(&earlier, " ")) != NULL;) {
        if (is_cached_name(name) && strstr(names, name) == NULL) {
            cache_remove(&cache, name, IGNORE_ERROR);
        }
    }
    note_write(cache.directory, url, names);
}
