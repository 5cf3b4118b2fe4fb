/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "cracimage.h"
#include "image/first_pages.h"
#include "image/image_layout.h"
#include "image/image_verify.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "image/unpacked_cache.h"
#include "image/working_set.h"
#include "pages/checksum.h"
#include "pages/page_stream.h"
#include "pages/unpacker.h"
#include "platform/laziness.h"
#include "restore/helper/helper.h"
#include "restore/plan.h"
#include "restore/provide/cached_parts.h"
#include "restore/provide/parts.h"
#include "restore/provide/unpack_place.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/message.h"

static bool provide_small_part(RestorePlan* plan, const FileRecord* part, Error* error) {
    int fd = plan_substitute_part(plan, part->path, memfd_create("part", 0), error);
    if (fd < 0) {
        return false;
    }
    SCOPED(PageSource)* source = image_open_part(plan->image, part, error);
    if (source == NULL || !pages_copy_to_file(source, dup(fd), part->path, error)) {
        return false;
    }
    uint64_t checksum;
    if (!checksum_file(fd, 0, part->size, &checksum) || checksum != part->checksum) {
        return fail_as(error, ERROR_DAMAGED, "the image is damaged: %s is not as it was written", part->path);
    }
    return true;
}

bool parts_provide_small(RestorePlan* plan, Error* error) {
    const Manifest* manifest = image_manifest(plan->image);
    for (size_t i = 0; i < manifest->part_count; i++) {
        const FileRecord* part = &manifest->parts[i];
        if (image_is_small_part(part->path) && !provide_small_part(plan, part, error)) {
            return false;
        }
    }
    return true;
}

/* The slash makes it look like any other image to the next dump, which then saves what is mapped from it. */
static int substitute_memory_file(RestorePlan* plan, const char* name, Error* error) {
    OWNED char* file_name = format_text("crac/%s", name);
    return plan_substitute_part(plan, name, memfd_create(file_name, 0), error);
}

/* The file for the JVM's private memory. */
static int substitute_main_file(RestorePlan* plan, const char* name, uint64_t size, const UnpackedCache* cache,
                                Error* error) {
    if (!image_is_sealed(plan->image)) {
        int on_disk = unpack_place_on_disk(name, size, cache->directory >= 0 ? cache->path : NULL);
        if (on_disk >= 0) {
            plan->laziness = LAZY_NOTHING;
            return plan_substitute_part(plan, name, on_disk, error);
        }
    }
    int in_memory = substitute_memory_file(plan, name, error);
    message_add(plan->message, CRAC_KEY_MEMORY_FILE, "%d", in_memory);
    return in_memory;
}

static bool unpack_lazily(RestorePlan* plan, Unpacker* unpacker, Helper* helper, Error* error) {
    SCOPED(WorkingSet) set = { 0 };
    if (!first_pages_read_rest(&set, plan->image, error) || !first_pages_put(plan->image, unpacker->target, error)) {
        return false;
    }
    size_t count;
    OWNED Section* eager = working_set_eager(&set, image_manifest(plan->image), plan->laziness, &count);
    if (!unpacker_fill_parallel(unpacker, eager, count, error)) {
        return false;
    }
    return helper_serve_pages(helper, plan, unpacker->target, error);
}

static bool unpack_part(RestorePlan* plan, const FileRecord* part, const CachedParts* cached, Helper* helper,
                        Error* error) {
    SCOPED(PageSource)* source = image_open_pages(plan->image, part, error);
    if (source == NULL) {
        return false;
    }
    OWNED char* name = unpacked_name(part->path);
    bool is_main = part == manifest_memory_part(image_manifest(plan->image));
    Section all = { 0, source->size };
    int target;
    if (is_main) {
        target = substitute_main_file(plan, name, all.length, &cached->cache, error);
    } else {
        target = substitute_memory_file(plan, name, error);
    }
    SCOPED(Unpacker) unpacker = { 0 };
    if (target < 0 || !unpacker_open(&unpacker, TAKE(source), target, error)) {
        return false;
    }
    if (is_main && plan->laziness != LAZY_NOTHING) {
        return unpack_lazily(plan, &unpacker, helper, error);
    }
    return unpacker_fill_parallel(&unpacker, &all, 1, error);
}

bool parts_provide_memory(RestorePlan* plan, const CachedParts* cached, Helper* helper, Error* error) {
    const Manifest* manifest = image_manifest(plan->image);
    for (size_t i = 0; i < manifest->part_count; i++) {
        const FileRecord* part = &manifest->parts[i];
        if (cached->entries[i] >= 0) {
            OWNED char* name = unpacked_name(part->path);
            if (plan_substitute_part(plan, name, cached->entries[i], error) < 0) {
                return false;
            }
        } else if (needs_unpacking(plan->image, part) && !unpack_part(plan, part, cached, helper, error)) {
            return false;
        }
    }
    return true;
}

/* It keeps its name in /proc, where jcrac looks for it. Returns its descriptor, or -1. */
static int unpack_to_disk(RestorePlan* plan, const FileRecord* part, Error* error) {
    int generation = image_generation(plan->image);
    OWNED char* name = unpacked_name(part->path);
    OWNED char* path = format_text("../" GENERATION_PREFIX "%d-%s", getpid(), name);
    int fd = openat(generation, path, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (fd < 0 || unlinkat(generation, path, 0) != 0) {
        fail_system(error, "cannot write to the directory");
        return -1;
    }
    fd = plan_substitute_part(plan, name, fd, error);
    if (fd < 0) {
        return -1;
    }
    SCOPED(PageSource)* source = image_open_pages(plan->image, part, error);
    if (source == NULL || !pages_copy_to_file(source, dup(fd), name, error)) {
        return -1;
    }
    return fd;
}

bool parts_provide_uncached(RestorePlan* plan, Error* error) {
    const Manifest* manifest = image_manifest(plan->image);
    int memory = openat(image_generation(plan->image), manifest->memory, O_RDONLY);
    for (size_t i = 0; i < manifest->part_count; i++) {
        const FileRecord* part = &manifest->parts[i];
        if (!needs_unpacking(plan->image, part)) {
            continue;
        }
        int fd = unpack_to_disk(plan, part, error);
        if (fd < 0) {
            return false;
        }
        if (part == manifest_memory_part(manifest)) {
            descriptor_cleanup(&memory);
            memory = dup(fd);
        }
    }
    evict(memory);
    /* The back end's reads will cache more than they ask for, so the JVM does it again. */
    return plan_give(plan, CRAC_KEY_EVICT, memory, error) >= 0;
}
