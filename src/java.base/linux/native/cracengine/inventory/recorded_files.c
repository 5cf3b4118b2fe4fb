/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "crac_protocol.h"
#include "image/manifest.h"
#include "inputs/input_files.h"
#include "inputs/inputs.h"
#include "inputs/platform_names.h"
#include "inventory/inventory.h"
#include "inventory/recorded_files.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/file_io.h"
#include "util/path_set.h"
#include "util/strings_list.h"

static void add_with_directories(KnownFiles* known, const char* path) {
    path_set_add(&known->files, path, 0);
    OWNED char* above = copy_text(path);
    for (char* slash; (slash = strrchr(above, '/')) != NULL;) {
        *slash = '\0';
        path_set_add(&known->above, above, 0);
    }
}

/* What becomes of an open file is a matter for its rule. */
static void add_open_files(KnownFiles* known) {
    OWNED char* folder = inventory_proc(known->inventory, "fd");
    SCOPED(DIR)* descriptors = opendir(folder);
    for (const struct dirent* entry; descriptors != NULL && (entry = readdir(descriptors)) != NULL;) {
        OWNED char* link = format_text("%s/%s", folder, entry->d_name);
        bool deleted;
        OWNED char* path = read_proc_link(link, &deleted);
        if (path != NULL && !deleted && is_stored_file(path)) {
            add_with_directories(known, path);
        }
    }
}

void known_files_find(KnownFiles* known, const Inventory* inventory, const char* image_directory) {
    const Manifest* manifest = inventory->manifest;
    *known = (KnownFiles){ .inventory = inventory };
    add_open_files(known);
    for (size_t i = 0; i < manifest->code_count; i++) {
        path_set_add(&known->files, manifest->code[i].path, 0);
    }
    for (size_t i = 0; i < manifest->carried_count; i++) {
        add_with_directories(known, manifest->carried[i].path);
    }
    OWNED char* image = realpath(image_directory, NULL);
    if (image != NULL) {
        add_with_directories(known, image);
    }
}

void KnownFiles_cleanup(KnownFiles* known) {
    PathSet_cleanup(&known->files);
    PathSet_cleanup(&known->above);
}

static bool is_known(const KnownFiles* known, const char* path, CracInput kind) {
    const Inventory* inventory = known->inventory;
    const PathSet* sets[] = { &known->files, &inventory->needed, &inventory->guarded, &inventory->loose };
    for (size_t i = 0; i < COUNT(sets); i++) {
        if (path_set_find(sets[i], path) >= 0) {
            return true;
        }
    }
    return kind != CRAC_INPUT_LISTED && path_set_find(&known->above, path) >= 0;
}

static bool has_changed_since(const struct stat* status, int64_t millis) {
    return millis != 0 && status->st_ctim.tv_sec * INT64_C(1000) + status->st_ctim.tv_nsec / 1000000 > millis;
}

/* Returns whether something that exists is an input. */
static bool take_digest(const Inputs* inputs, CracInput kind, const char* path, const struct stat* status,
                        uint64_t* digest) {
    if (S_ISDIR(status->st_mode)) {
        *digest = kind == CRAC_INPUT_NOT_FOUND ? INPUT_MISSING : INPUT_PRESENT;
        if (kind == CRAC_INPUT_LISTED) {
            *digest = input_listing_digest(inputs, path);
        }
        /* All users write to one with that bit. One that was only looked at matters by what is read in it. */
        return !(status->st_mode & S_ISVTX) && kind != CRAC_INPUT_FOUND && kind != CRAC_INPUT_READ;
    }
    if (!is_stored_file(path)) {
        return false;
    }
    if (kind == CRAC_INPUT_READ || kind == CRAC_INPUT_WRITTEN) {
        *digest = input_file_digest(inputs, path);
    } else {
        *digest = kind == CRAC_INPUT_NOT_FOUND ? INPUT_MISSING : INPUT_PRESENT;
    }
    /* No start reads one that this user cannot. */
    return *digest != INPUT_MISSING || kind == CRAC_INPUT_NOT_FOUND;
}

void recorded_files_add(Inputs* inputs, const KnownFiles* known, CracInput kind, const char* name, const char* reader,
                        int64_t millis) {
    OWNED char* path = input_absolute_path(known->inventory->manifest->cwd, name);
    OWNED char* real = realpath(path, NULL);
    if (is_platform_path(path, kind == CRAC_INPUT_READ) || is_known(known, path, kind)
        || (real != NULL && is_known(known, real, kind))) {
        return;
    }
    struct stat status;
    if (stat(path, &status) != 0) {
        inputs_add(inputs, kind, name, reader, kind == CRAC_INPUT_READ ? INPUT_OUTDATED : INPUT_MISSING,
                   INPUT_OUTDATED);
        return;
    }
    /* jcmd and the checkpoint itself create files in these. */
    if (is_same_file(path, known->inventory->manifest->cwd)
        || (real != NULL && path_set_find(&known->above, real) >= 0)) {
        millis = 0;
    }
    uint64_t digest;
    if (take_digest(inputs, kind, path, &status, &digest)) {
        inputs_add(inputs, kind, name, reader, has_changed_since(&status, millis) ? INPUT_OUTDATED : digest,
                   input_file_stamp(inputs, &status));
    }
}
