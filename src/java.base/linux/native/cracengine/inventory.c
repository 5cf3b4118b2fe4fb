/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "carry.h"
#include "code.h"
#include "cracimage.h"
#include "data_files.h"
#include "descriptors.h"
#include "inventory.h"
#include "mappings.h"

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

bool inventory_add_need(Inventory* inventory, const char* path) {
    Manifest* manifest = inventory->manifest;
    if (path_set_find(&inventory->needed, path) >= 0 || !is_stored_file(path)) {
        return true;
    }
    path_set_add(&inventory->needed, path, manifest->need_count);
    return fingerprint_take(APPEND(manifest->needs, manifest->need_count), path);
}

bool inventory_is_own(const Inventory* inventory, const char* path) {
    return path_set_find_above(&inventory->own, path) >= 0;
}

void inventory_add_opening(Inventory* inventory, const char* path, int access, uint64_t least_size) {
    *APPEND(inventory->manifest->openings, inventory->manifest->opening_count) =
        (Opening) { (uint64_t) access, least_size, format_text("%s", path) };
}

bool inventory_take(Inventory* inventory) {
    bool deleted;
    inventory->manifest->cwd = read_proc_link(inventory_proc(inventory, "cwd"), &deleted);
    if (deleted) {
        return problem("the JVM's working directory %s has been removed", inventory->manifest->cwd);
    }
    const char* path;
    for (size_t i = 0; (path = message_next(inventory->request, CRAC_KEY_LOOSE, &i)) != NULL; ) {
        path_set_add(&inventory->loose, path, 0);
    }
    carry_add_own_paths(inventory);
    return descriptors_add(inventory) && mappings_add(inventory) && code_add(inventory)
        && data_files_add_neighbours(inventory) && carry_add_temporary(inventory);
}

bool inventory_add_checksums(Inventory* inventory) {
    Manifest* manifest = inventory->manifest;
    bool ok = true;
    for (size_t i = 0; ok && i < manifest->need_count; i++) {
        ok = fingerprint_add_checksum(&manifest->needs[i]);
    }
    for (size_t i = 0; ok && i < manifest->code_count; i++) {
        ok = fingerprint_add_checksum(&manifest->code[i]);
    }
    return ok;
}
