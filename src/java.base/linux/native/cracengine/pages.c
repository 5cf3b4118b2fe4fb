/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cracimage.h"
#include "page_server.h"
#include "pages.h"
#include "unpack_place.h"

static int substitute(Handover* handover, const char* name, int fd) {
    fd = handover_descriptor(handover, CRAC_KEY_CLOSE, fd);
    strings_add(&handover->arguments, "--image-fd=%s=%d", name, fd);
    return fd;
}

/* The slash makes it look like any other image to the next dump, which then saves what is mapped from it. */
static int substitute_memory_file(Handover* handover, const char* name) {
    return substitute(handover, name, memfd_create(format_text("crac/%s", name), 0));
}

static bool provide_small_part(Handover* handover, int generation, const Manifest* manifest, const FileRecord* part) {
    int fd = substitute(handover, part->path, memfd_create("part", 0));
    PageSource* source = fd >= 0 ? image_open_part(generation, manifest, part->path) : NULL;
    if (source == NULL) {
        return false;
    }
    uint64_t checksum;
    PageSink* sink = plain_sink(dup(fd), part->path, source->size);
    bool ok = sink != NULL && pages_copy(source, sink);
    source->close(source);
    return ok && ((checksum_file(fd, 0, part->size, &checksum) && checksum == part->checksum)
                  || problem("the image is damaged: %s is not as it was written", part->path));
}

bool pages_provide_small_parts(Handover* handover, int generation, const Manifest* manifest) {
    bool ok = true;
    for (const FileRecord* part = manifest->parts; ok && part < manifest->parts + manifest->part_count; part++) {
        ok = !image_is_small_part(part->path) || provide_small_part(handover, generation, manifest, part);
    }
    return ok;
}

static bool unpack_lazily(Handover* handover, Unpacker* unpacker, const Manifest* manifest, const WorkingSet* set,
                          Laziness laziness) {
    size_t count;
    Section* eager = working_set_eager(set, manifest, laziness, &count);
    return unpacker_fill_parallel(unpacker, eager, count) && page_server_start(handover, unpacker, set);
}

static bool unpack_part(Handover* handover, PageSource* source, const char* name, const Manifest* manifest,
                        const CachedParts* cached, const WorkingSet* set, Laziness* laziness) {
    bool is_main = strcmp(name, manifest->memory) == 0;
    const char* cache_path = cached->cache.directory >= 0 ? cached->cache.path : NULL;
    int target = is_main && !image_was_sealed(manifest) ? unpack_place_on_disk(name, source->size, cache_path) : -1;
    if (target >= 0) {
        target = substitute(handover, name, target);
        *laziness = LAZY_NOTHING;
    } else {
        target = substitute_memory_file(handover, name);
        if (is_main) {
            message_add(handover->message, CRAC_KEY_MEMORY_FILE, "%d", target);
        }
    }
    Unpacker unpacker = { 0 };
    bool ok = target >= 0 && unpacker_open(&unpacker, source, target);
    if (ok && is_main && *laziness != LAZY_NOTHING) {
        ok = unpack_lazily(handover, &unpacker, manifest, set, *laziness);
    } else if (ok) {
        ok = unpacker_fill_parallel(&unpacker, &(Section) { 0, source->size }, 1);
    }
    unpacker_close(&unpacker);
    return ok;
}

bool pages_unpack(Handover* handover, int generation, const Manifest* manifest, const CachedParts* cached,
                  const WorkingSet* set, Laziness* laziness) {
    bool ok = true;
    for (const FileRecord* part = manifest->parts; ok && part < manifest->parts + manifest->part_count; part++) {
        const char* name = image_name_to_unpack(manifest, part->path);
        int entry = cached->entries[part - manifest->parts];
        if (name != NULL && entry >= 0) {
            ok = substitute(handover, name, entry) >= 0;
        } else if (name != NULL) {
            PageSource* source = image_open_pages(generation, manifest, part->path);
            ok = source != NULL && unpack_part(handover, source, name, manifest, cached, set, laziness);
        }
    }
    return ok;
}

/* It keeps its name in /proc, where jcrac looks for it. */
static int unpack_to_disk(Handover* handover, int generation, const char* part, const char* name) {
    char* path = format_text("../" GENERATION_PREFIX "%d-%s", getpid(), name);
    int fd = openat(generation, path, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (fd < 0 || unlinkat(generation, path, 0) != 0) {
        system_problem("cannot write to the directory");
        return -1;
    }
    fd = substitute(handover, name, fd);
    PageSource* source = fd < 0 ? NULL : image_open_pages(generation, NULL, part);
    if (source == NULL) {
        return -1;
    }
    PageSink* sink = plain_sink(dup(fd), name, source->size);
    bool ok = sink != NULL && pages_copy(source, sink);
    source->close(source);
    return ok ? fd : -1;
}

bool pages_provide_uncached(Handover* handover, int generation, const Manifest* manifest) {
    int memory = openat(generation, manifest->memory, O_RDONLY);
    for (const FileRecord* part = manifest->parts; part < manifest->parts + manifest->part_count; part++) {
        const char* name = unpacked_name(part->path);
        int fd = name != NULL ? unpack_to_disk(handover, generation, part->path, name) : 0;
        if (fd < 0) {
            return false;
        }
        memory = name != NULL && strcmp(name, manifest->memory) == 0 ? dup(fd) : memory;
    }
    evict(memory);
    /* CRIU's reads will cache more than they ask for, so the JVM does it again. */
    return handover_descriptor(handover, CRAC_KEY_EVICT, memory) >= 0;
}
