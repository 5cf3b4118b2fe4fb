/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "host/files_stamp.h"
#include "host/fingerprint.h"
#include "image/manifest.h"
#include "inventory/carry.h"
#include "inventory/code.h"
#include "inventory/data_files.h"
#include "inventory/descriptors.h"
#include "inventory/inventory.h"
#include "inventory/mappings.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/message.h"
#include "util/path_set.h"

#define DELETED " (deleted)"

char* inventory_proc(const Inventory* inventory, const char* name) {
    return format_text("/proc/%" PRIu64 "/%s", inventory->manifest->pid, name);
}

char* read_proc_link(const char* link, bool* deleted) {
    char path[PATH_MAX] = "";
    ssize_t length = readlink(link, path, sizeof(path) - 1);
    ssize_t mark = length - (ssize_t) strlen(DELETED);
    *deleted = mark > 0 && strcmp(path + mark, DELETED) == 0 && access(path, F_OK) != 0;
    return length < 0 ? NULL : format_text("%.*s", (int) (*deleted ? mark : length), path);
}

bool is_stored_file(const char* path) {
    struct stat status;
    struct statfs file_system;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode)
           && (status.st_blocks > 0 || (statfs(path, &file_system) == 0 && file_system.f_blocks > 0));
}

bool inventory_add_need(Inventory* inventory, const char* path, Error* error) {
    Manifest* manifest = inventory->manifest;
    if (path_set_find(&inventory->needed, path) >= 0 || !is_stored_file(path)) {
        return true;
    }
    path_set_add(&inventory->needed, path, manifest->need_count);
    return fingerprint_take(APPEND(manifest->needs, manifest->need_count), path, error);
}

bool inventory_is_own(const Inventory* inventory, const char* path) {
    return path_set_find_above(&inventory->own, path) >= 0;
}

void inventory_add_opening(Inventory* inventory, const char* path, int access, uint64_t least_size) {
    *APPEND(inventory->manifest->openings, inventory->manifest->opening_count) =
        (Opening){ (uint64_t) access, least_size, copy_text(path) };
}

bool inventory_take(Inventory* inventory, Error* error) {
    bool deleted;
    inventory->manifest->cwd = read_proc_link(inventory_proc(inventory, "cwd"), &deleted);
    if (deleted) {
        return fail(error, "the JVM's working directory %s has been removed", inventory->manifest->cwd);
    }
    const char* path;
    for (size_t i = 0; (path = message_next(inventory->request, CRAC_KEY_LOOSE, &i)) != NULL;) {
        path_set_add(&inventory->loose, path, 0);
    }
    carry_add_own_paths(inventory);
    if (!descriptors_add(inventory, error)) {
        return false;
    }
    if (!mappings_add(inventory, error)) {
        return false;
    }
    if (!code_add(inventory, error)) {
        return false;
    }
    if (!data_files_add_neighbours(inventory, error)) {
        return false;
    }
    return carry_add_temporary(inventory, error);
}

bool inventory_add_checksums(Inventory* inventory, Error* error) {
    Manifest* manifest = inventory->manifest;
    for (size_t i = 0; i < manifest->need_count; i++) {
        if (!fingerprint_add_checksum(&manifest->needs[i], error)) {
            return false;
        }
    }
    for (size_t i = 0; i < manifest->code_count; i++) {
        if (!fingerprint_add_checksum(&manifest->code[i], error)) {
            return false;
        }
    }
    SCOPED(FilesStamp) stamp = files_stamp(manifest, message_number(inventory->request, CRAC_KEY_BEGAN));
    manifest->files_stamp = stamp.value;
    return true;
}
