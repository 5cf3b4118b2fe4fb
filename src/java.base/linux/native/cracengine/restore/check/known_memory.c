/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <sys/stat.h>

#include "cracimage.h"
#include "image/cache_notes.h"
#include "image/image_verify.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "image/unpacked_cache.h"
#include "options.h"
#include "pages/page_stream.h"
#include "restore/check/known_memory.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"

/* That of a clone has no checksum. */
static bool is_plain_memory(const FileRecord* part) {
    return holds_memory(part->path) && !is_packed_name(part->path) && part->checksum != 0;
}

static UnpackedCache open_cache(const Options* options) {
    UnpackedCache cache = NO_CACHE;
    if (options->cache_bytes > 0) {
        cache_open(&cache, options->cache, true, IGNORE_ERROR);
    }
    return cache;
}

void known_memory_list_unknown(UnknownMemory* unknown, const Image* image, const Options* options) {
    const Manifest* manifest = image_manifest(image);
    *unknown = (UnknownMemory){ .directory = image_directory(image), .cache = NO_CACHE };
    if (!image_is_direct(image) || manifest_is_packed(manifest) || options->verify) {
        return;
    }
    unknown->cache = open_cache(options);
    for (size_t i = 0; i < manifest->part_count; i++) {
        UnknownPart part = { .record = &manifest->parts[i] };
        if (!is_plain_memory(part.record)) {
            continue;
        }
        fstatat(image_generation(image), part.record->path, &part.file, 0);
        FileState state = cache_recall_part(&unknown->cache, unknown->directory, part.record, &part.file);
        if (state == FILE_WHOLE) {
            continue;
        }
        *APPEND(unknown->parts, unknown->count) = part;
        unknown->has_damaged |= state == FILE_DAMAGED;
    }
}

bool known_memory_open(UnknownMemory* unknown, const Image* image, Error* error) {
    for (size_t i = 0; i < unknown->count; i++) {
        unknown->parts[i].source = image_open_part(image, unknown->parts[i].record, error);
        if (unknown->parts[i].source == NULL) {
            return false;
        }
    }
    return true;
}

bool known_memory_check(const UnknownMemory* unknown, Error* error) {
    for (size_t i = 0; i < unknown->count; i++) {
        const UnknownPart* part = &unknown->parts[i];
        if (image_verify_opened_part(part->source, part->record, error)) {
            cache_remember_part(&unknown->cache, unknown->directory, part->record, &part->file, FILE_WHOLE);
            continue;
        }
        /* A read that has failed says nothing about the bytes. */
        if (error != NULL && error->kind == ERROR_DAMAGED) {
            cache_remember_part(&unknown->cache, unknown->directory, part->record, &part->file, FILE_DAMAGED);
        }
        return false;
    }
    return true;
}

void UnknownMemory_cleanup(UnknownMemory* unknown) {
    for (size_t i = 0; i < unknown->count; i++) {
        PageSource_cleanup(&unknown->parts[i].source);
    }
    free(unknown->parts);
    UnpackedCache_cleanup(&unknown->cache);
}

void known_memory_remember(const char* directory, int generation, const Manifest* manifest, const Options* options) {
    SCOPED(UnpackedCache) cache = NO_CACHE;
    for (size_t i = 0; i < manifest->part_count; i++) {
        const FileRecord* part = &manifest->parts[i];
        struct stat file;
        if (!is_plain_memory(part) || fstatat(generation, part->path, &file, 0) != 0) {
            continue;
        }
        if (cache.path == NULL) {
            cache = open_cache(options);
        }
        cache_remember_part(&cache, directory, part, &file, FILE_WHOLE);
    }
}
