/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "cached_parts.h"

/* The copy's start and its first requests need the cores. */
#define FILL_DELAY_MS 500

static bool open_cache(UnpackedCache* cache, const Options* options) {
    /* verify asks about the image's own bytes. */
    if (options->verify || options->cache_bytes == 0) {
        return false;
    }
    bool opened = cache_open(cache, options->cache, true);
    if (!opened && options->cache != NULL) {
        fprintf(stderr, "Warning: %s; the restore goes on without it\n", problem_text());
    }
    return opened;
}

CachedParts cached_parts_find(const Handover* handover, int generation, const Manifest* manifest, const Options* options) {
    CachedParts cached = { .cache.directory = -1, .entries = allocate(manifest->part_count * sizeof(int)) };
    if ((manifest_is_packed(manifest) || manifest->access != NULL) && !image_is_protected(manifest) && open_cache(&cached.cache, options)) {
        cached.cache.directory = handover_raise(handover, cached.cache.directory);
    }
    for (size_t i = 0; i < manifest->part_count; i++) {
        const char* name = image_name_to_unpack(manifest, manifest->parts[i].path);
        cached.entries[i] = name != NULL && cached.cache.directory >= 0
            ? handover_raise(handover, cache_find(&cached.cache, generation, manifest, &manifest->parts[i])) : -1;
        if (name != NULL && cached.entries[i] < 0) {
            cached.lacks_any = true;
            cached.lacks_memory |= strcmp(name, manifest->memory) == 0;
        }
    }
    return cached;
}

/* Whoever replaced the image meanwhile has found no entry to remove. */
static void forget_if_replaced(const UnpackedCache* cache, const char* directory, const Manifest* manifest) {
    Manifest published = { 0 };
    if (*directory != '\0' && image_open(directory, &published) >= 0) {
        cache_forget_replaced(cache, manifest, &published);
    }
}

_Noreturn static void fill(const UnpackedCache* cache, const char* directory, int generation, const Manifest* manifest,
                           uint64_t limit) {
    prctl(PR_SET_NAME, "crac-cache");
    /* A tool's copy ends sooner than this. */
    prctl(PR_SET_PDEATHSIG, 0);
    usleep(FILL_DELAY_MS * 1000);
    sched_setscheduler(0, SCHED_IDLE, &(struct sched_param) { 0 });
    for (const FileRecord* part = manifest->parts; part < manifest->parts + manifest->part_count; part++) {
        if (image_name_to_unpack(manifest, part->path) != NULL && !cache_add(cache, generation, manifest, part, limit)) {
            break;
        }
    }
    forget_if_replaced(cache, directory, manifest);
    _exit(0);
}

void cached_parts_complete(const CachedParts* cached, Handover* handover, int generation, const Manifest* manifest,
                           const Options* options) {
    Download download = manifest->access != NULL ? manifest->access->download : (Download) { -1, -1, NULL };
    int kept[] = { cached->cache.directory, generation, download.file, download.channel };
    if (cached->lacks_any && !options->dry_run && faccessat(cached->cache.directory, ".", W_OK, 0) == 0
            && handover_fork(handover, kept, COUNT(kept)) == 0) {
        fill(&cached->cache, message_last(handover->message, CRAC_KEY_ORIGIN, ""), generation,
             manifest, options->cache_bytes);
    }
}

void cached_parts_follow_store(const char* url, const char* download, const Manifest* manifest, const Options* options) {
    UnpackedCache cache;
    if (options->cache_bytes == 0 || !cache_open(&cache, options->cache, false)) {
        return;
    }
    char* names = format_text("%s", download);
    for (const FileRecord* part = manifest->parts; part < manifest->parts + manifest->part_count; part++) {
        if (holds_memory(part->path)) {
            names = format_text("%s %s", names, cached_name(part->checksum, part->size));
        }
    }
    char* earlier = note_read(cache.directory, url);
    for (const char* name; (name = strsep(&earlier, " ")) != NULL; ) {
        if (is_cached_name(name) && strstr(names, name) == NULL) {
            cache_remove(&cache, name);
        }
    }
    note_write(cache.directory, url, names);
    close(cache.directory);
}
