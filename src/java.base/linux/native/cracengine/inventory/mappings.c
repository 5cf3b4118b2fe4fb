/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "image/image_layout.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "inventory/carry.h"
#include "inventory/data_files.h"
#include "inventory/inventory.h"
#include "inventory/mappings.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/path_set.h"

/* Where SSSD keeps the users and groups that it has looked up. */
#define NAME_CACHES "/var/lib/sss/mc/*"

typedef struct {
    uint64_t start, end, offset, inode;
    char mode[5];
    char* path;
    bool deleted;
} Mapping;

static const Range* range_within(const Manifest* manifest, const Mapping* mapping) {
    for (const Range* range = manifest->ranges; range < manifest->ranges + manifest->range_count; range++) {
        if (range->start < mapping->end && mapping->start < range->end) {
            return range;
        }
    }
    return NULL;
}

/* The kernel shows shared memory as a deleted file. CRIU saves that. */
static bool is_shared_memory(const char* path) {
    return (fnmatch("/memfd:*", path, 0) == 0 && strcmp(path, "/memfd:" DELETED_MEMFD_NAME) != 0)
           || strcmp(path, "/dev/zero") == 0 || strcmp(path, "/anon_hugepage") == 0 || strcmp(path, "/[aio]") == 0
           || fnmatch("/SYSV*", path, 0) == 0;
}

static int by_start(const void* first, const void* second) {
    const Range *a = first, *b = second;
    return (a->start > b->start) - (a->start < b->start);
}

/* CRIU takes the mapping for plain memory, and the JVM maps the deleted file that the image carries over it. */
static bool add_deleted(Inventory* inventory, const Mapping* mapping, Error* error) {
    Manifest* manifest = inventory->manifest;
    long index = carry_add_deleted(inventory, mapping->path, mapping->inode,
                                   mapping->offset + mapping->end - mapping->start, -1, error);
    uint64_t protection = (mapping->mode[0] == 'r' ? PROT_READ : 0) | (mapping->mode[1] == 'w' ? PROT_WRITE : 0)
                          | (mapping->mode[2] == 'x' ? PROT_EXEC : 0);
    *APPEND(manifest->remaps, manifest->remap_count) =
        (Remap){ mapping->start, mapping->end, protection, mapping->offset, (uint64_t) index };
    *APPEND(manifest->ranges, manifest->range_count) = (Range){ mapping->start, mapping->end, "other", "capture" };
    qsort(manifest->ranges, manifest->range_count, sizeof(Range), by_start);
    return index >= 0;
}

/* Its reader finds zeros in a copy, takes the cache for outdated, and opens that of the new host. */
static bool add_emptied(Inventory* inventory, const Mapping* mapping) {
    Manifest* manifest = inventory->manifest;
    *APPEND(manifest->ranges, manifest->range_count) = (Range){ mapping->start, mapping->end, "names", "capture" };
    qsort(manifest->ranges, manifest->range_count, sizeof(Range), by_start);
    return true;
}

static bool add_mapping(Inventory* inventory, const Mapping* mapping, Error* error) {
    const Range* range = range_within(inventory->manifest, mapping);
    bool shared = mapping->mode[3] == 's', writable = mapping->mode[1] == 'w';
    struct stat status;
    if (*mapping->path != '/') {
        if (strstr(mapping->path, "io_uring") != NULL) {
            return fail(
                error,
                "the JVM maps an io_uring, which no image can hold; close it in a Resource, or turn its use off");
        }
        return true;
    }
    if ((range != NULL && strcmp(range->policy, "capture") == 0) || is_path_of_pages(mapping->path)) {
        /* The second is the image that this JVM was restored from. */
        return true;
    }
    if (shared && !writable && fnmatch(NAME_CACHES, mapping->path, 0) == 0) {
        return add_emptied(inventory, mapping);
    }
    if (mapping->deleted) {
        if (!shared || range != NULL || inventory->options->keep_pids || is_shared_memory(mapping->path)) {
            return true;
        }
        return add_deleted(inventory, mapping, error);
    }
    if (!shared || !is_stored_file(mapping->path) || stat(mapping->path, &status) != 0) {
        return inventory_add_need(inventory, mapping->path, error);
    }

    bool loose = path_set_find(&inventory->loose, mapping->path) >= 0;
    if (loose || writable) {
        uint64_t mapped = MIN((uint64_t) status.st_size, mapping->offset + mapping->end - mapping->start);
        inventory_add_opening(inventory, mapping->path, writable ? R_OK | W_OK : R_OK, mapped);
    }
    if (!writable) {
        if (loose) {
            return true;
        }
        return inventory_add_need(inventory, mapping->path, error);
    }
    if (inventory_is_own(inventory, mapping->path)) {
        return true;
    }
    return data_files_add(inventory, mapping->path, loose ? GUARD_WARN : GUARD_SAME, error);
}

bool mappings_add(Inventory* inventory, Error* error) {
    SCOPED(FILE)* maps = fopen(inventory_proc(inventory, "maps"), "re");
    if (maps == NULL) {
        return fail_system(error, "cannot read the JVM's mappings");
    }
    OWNED char* line = NULL;
    size_t capacity = 0;
    for (Mapping mapping; getline(&line, &capacity, maps) > 0;) {
        if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64, &mapping.start, &mapping.end,
                   mapping.mode, &mapping.offset, &mapping.inode)
                != 5
            || mapping.inode == 0) {
            continue;
        }
        /* The line has the path too, but with a newline escaped in a way that cannot be undone. */
        char* link =
            inventory_proc(inventory, format_text("map_files/%" PRIx64 "-%" PRIx64, mapping.start, mapping.end));
        mapping.path = read_proc_link(link, &mapping.deleted);
        /* Native code may have unmapped it meanwhile. */
        if (mapping.path == NULL && errno != ENOENT) {
            return fail_system(error, "cannot read the JVM's mappings");
        }
        if (mapping.path != NULL && !add_mapping(inventory, &mapping, error)) {
            return false;
        }
    }
    return true;
}
