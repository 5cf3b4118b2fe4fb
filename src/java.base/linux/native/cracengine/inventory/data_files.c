/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "host/guards.h"
#include "host/neighbours.h"
#include "image/manifest.h"
#include "inventory/data_files.h"
#include "inventory/inventory.h"
#include "pages/checksum.h"
#include "util/allocation.h"
#include "util/error.h"
#include "util/path_set.h"
#include "util/strings_list.h"

#define MAX_NEIGHBOURS 20000

/* Every restore reads the neighbours. A warning is not worth more than this. */
#define MAX_BYTES_FOR_WARNING (64 << 20)

#define SEPARATORS ".-_ "

static int strictness(const char* mode) {
    if (strcmp(mode, GUARD_SAME) == 0) {
        return 3;
    }
    return strcmp(mode, GUARD_SIZE) == 0 ? 2 : strcmp(mode, GUARD_WARN) == 0;
}

static Guard* add_guard(Inventory* inventory, const char* path, const char* mode) {
    Manifest* manifest = inventory->manifest;
    Guard* guard = APPEND(manifest->guards, manifest->guard_count);
    guard->path = copy_text(path);
    strcpy(guard->mode, mode);
    path_set_add(&inventory->guarded, guard->path, manifest->guard_count - 1);
    return guard;
}

bool data_files_add(Inventory* inventory, const char* path, const char* mode, Error* error) {
    if (strictness(mode) == 0 || !is_stored_file(path)) {
        return true;
    }
    long index = path_set_find(&inventory->guarded, path);
    if (index >= 0) {
        Guard* guard = &inventory->manifest->guards[index];
        if (strictness(mode) > strictness(guard->mode)) {
            strcpy(guard->mode, mode);
        }
        return true;
    }
    uint64_t size, checksum;
    if (!checksum_path(path, &size, &checksum)) {
        if (guard_is_strict(mode)) {
            return fail_system(error, "cannot read %s, to know it again at a restore", path);
        }
        return true;
    }
    Guard* guard = add_guard(inventory, path, mode);
    guard->size = size;
    guard->checksum = checksum;
    return true;
}

static void add_record(Manifest* manifest, const char* mode, bool deep, const char* pattern, const char* directory) {
    for (Neighbours* other = manifest->neighbours; other < manifest->neighbours + manifest->neighbours_count; other++) {
        if (strcmp(other->path, directory) == 0 && strcmp(other->pattern, pattern) == 0
            && strcmp(other->mode, mode) == 0) {
            return;
        }
    }
    Neighbours* record = APPEND(manifest->neighbours, manifest->neighbours_count);
    *record = (Neighbours){ .deep = deep, .pattern = copy_text(pattern), .path = copy_text(directory) };
    strcpy(record->mode, mode);
}

bool data_files_add_directory(Inventory* inventory, const char* path) {
    add_record(inventory->manifest, GUARD_SAME, true, "*", path);
    return true;
}

static bool is_named_as_lock(const char* name) {
    for (char *rest = copy_text(name), *word; (word = strsep(&rest, SEPARATORS)) != NULL;) {
        if (strcasecmp(word, "lock") == 0 || strcasecmp(word, "lck") == 0 || strcasecmp(word, "lockfile") == 0) {
            return true;
        }
    }
    return false;
}

/* A store that starts anew goes on in the next file of a series, or in a journal: log.1f, log.20 and log.1f-wal. */
static char* series_of(const char* name) {
    char* pattern = copy_text("");
    for (size_t length; *name != '\0'; name += length) {
        length = strchr(SEPARATORS, *name) != NULL ? 1 : strcspn(name, SEPARATORS);
        if (strspn(name, "0123456789abcdef") == length && strcspn(name, "0123456789") < length) {
            pattern = format_text("%s[0-9a-f]*", pattern);
            continue;
        }
        for (size_t i = 0; i < length; i++) {
            pattern = format_text("%s%s%c", pattern, strchr("\\*?[", name[i]) != NULL ? "\\" : "", name[i]);
        }
    }
    return pattern;
}

bool data_files_add_open(Inventory* inventory, const char* path, const char* mode, const char* neighbours_mode,
                         bool locked, Error* error) {
    const char* name = strrchr(path, '/') + 1;
    const char* directory = dirname(copy_text(path));
    struct stat file, folder;
    /* A directory that all users write to is not a store. */
    if (is_stored_file(path) && stat(path, &file) == 0 && stat(directory, &folder) == 0
        && !(folder.st_mode & S_ISVTX)) {
        if (is_named_as_lock(name) || (locked && file.st_size == 0 && strictness(mode) > 0)) {
            add_record(inventory->manifest, neighbours_mode, true, "*", directory);
        } else if (guard_is_strict(neighbours_mode)) {
            add_record(inventory->manifest, neighbours_mode, false, series_of(name), directory);
            add_record(inventory->manifest, neighbours_mode, false, format_text("%s-*", series_of(name)), directory);
        }
    }
    return data_files_add(inventory, path, mode, error);
}

typedef struct {
    const Neighbours* record;
    Strings paths;
    uint64_t bytes;
} Listing;

static bool list_neighbour(const char* path, const struct stat* status, void* context, Error* error) {
    Listing* listing = context;
    strings_add(&listing->paths, "%s", path);
    listing->bytes += (uint64_t) status->st_size;
    return listing->paths.count <= MAX_NEIGHBOURS
           && (guard_is_strict(listing->record->mode) || listing->bytes <= MAX_BYTES_FOR_WARNING);
}

static bool add_listed(Inventory* inventory, const Listing* listing, Error* error) {
    for (size_t i = 0; i < listing->paths.count; i++) {
        const char* path = listing->paths.items[i];
        long index = path_set_find(&inventory->guarded, path);
        if (path_set_find(&inventory->loose, path) >= 0) {
            /* Its own rule says what a change means. */
            if (index < 0) {
                add_guard(inventory, path, GUARD_FREE);
            }
        } else if ((index < 0 || strictness(inventory->manifest->guards[index].mode) > 0)
                   && !data_files_add(inventory, path, listing->record->mode, error)) {
            return false;
        }
    }
    return true;
}

bool data_files_add_neighbours(Inventory* inventory, Error* error) {
    Manifest* manifest = inventory->manifest;
    for (int fd = 1; fd <= 2; fd++) {
        bool deleted;
        const char* path = read_proc_link(inventory_proc(inventory, format_text("fd/%d", fd)), &deleted);
        strings_add(&inventory->logs, "%s", path != NULL ? path : "");
    }
    for (size_t i = 0; manifest->neighbours_count > 0 && i < inventory->logs.count; i++) {
        const char* path = inventory->logs.items[i];
        if (*path == '/' && path_set_find(&inventory->guarded, path) < 0) {
            add_guard(inventory, path, GUARD_FREE);
        }
    }

    size_t kept = 0;
    for (size_t i = 0; i < manifest->neighbours_count; i++) {
        Listing listing = { .record = &manifest->neighbours[i] };
        if (neighbours_visit(listing.record, list_neighbour, &listing, IGNORE_ERROR)) {
            if (!add_listed(inventory, &listing, error)) {
                return false;
            }
            manifest->neighbours[kept++] = *listing.record;
        } else if (guard_is_strict(listing.record->mode)) {
            return fail(error, "the rule 'unchanged' covers more than %d files in %s; close the store in a Resource",
                        MAX_NEIGHBOURS, listing.record->path);
        }
    }
    manifest->neighbours_count = kept;
    return true;
}
