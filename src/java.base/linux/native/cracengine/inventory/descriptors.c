/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "image/image_layout.h"
#include "image/manifest.h"
#include "inventory/carry.h"
#include "inventory/data_files.h"
#include "inventory/descriptors.h"
#include "inventory/inventory.h"
#include "pages/checksum.h"
#include "recipes/recipe.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/message.h"
#include "util/path_set.h"
#include "util/strings_list.h"

typedef struct {
    int fd, flags;
    const char* fate;
    char* path;
    bool deleted;
    struct stat status;
} Open;

static bool has_fate(const Open* open, CracFate fate) {
    return strcmp(open->fate, crac_fate_name(fate)) == 0;
}

static const char* lock_kind(const char* in_proc) {
    if (strcmp(in_proc, "POSIX") == 0) {
        return "posix";
    }
    return strcmp(in_proc, "FLOCK") == 0 ? "flock" : "ofd";
}

/* Returns whether there are any. Only the JVM's own fdinfo shows its POSIX locks. */
static bool add_locks(Inventory* inventory, const Open* open) {
    Manifest* manifest = inventory->manifest;
    size_t before = manifest->lock_count;
    SCOPED(FILE)* info = fopen(inventory_proc(inventory, format_text("fdinfo/%d", open->fd)), "re");
    for (char line[256], kind[16], type[16], end[24]; info != NULL && fgets(line, sizeof(line), info) != NULL;) {
        uint64_t start;
        if (sscanf(line, "lock: %*d: %15s ADVISORY %15s %*d %*s %" SCNu64 " %23s", kind, type, &start, end) == 4) {
            Lock* lock = APPEND(manifest->locks, manifest->lock_count);
            *lock = (Lock){ .fd = open->fd,
                            .exclusive = strcmp(type, "WRITE") == 0,
                            .start = start,
                            .path = open->path,
                            .length = strcmp(end, "EOF") == 0 ? 0 : strtoull(end, NULL, 10) - start + 1 };
            strcpy(lock->kind, lock_kind(kind));
        }
    }
    return manifest->lock_count > before;
}

static bool add_recipe(Inventory* inventory, const Open* open, char* recipe) {
    *APPEND(inventory->manifest->descriptors, inventory->manifest->descriptor_count) = (Descriptor){ open->fd, recipe };
    return recipe != NULL;
}

static bool is_log(const Open* open) {
    bool appends = (open->flags & O_APPEND) && (open->flags & O_ACCMODE) != O_RDONLY;
    return has_fate(open, CRAC_FATE_APPEND) || (appends && has_fate(open, CRAC_FATE_REOPEN));
}

/* With keep_pids a child may share a deleted file, and CRIU has the privileges to save it. It also saves memfds. */
static bool is_ours_to_carry(const Inventory* inventory, const Open* open) {
    return open->deleted && S_ISREG(open->status.st_mode) && !inventory->options->keep_pids
           && (strncmp(open->path, "/memfd:", strlen("/memfd:")) != 0
               || strcmp(open->path, "/memfd:" DELETED_MEMFD_NAME) == 0);
}

/* A copy may have it in another place, so CRIU must not open it. */
static bool is_own_file(const Inventory* inventory, const Open* open) {
    bool is_carried = S_ISREG(open->status.st_mode) || S_ISDIR(open->status.st_mode);
    return is_carried && !open->deleted && !is_log(open) && inventory_is_own(inventory, open->path);
}

/* Whether a file that is only read has been replaced by one with the same content. */
static bool is_installed_again(const Open* open) {
    uint64_t size, now, before;
    return open->deleted && (open->flags & O_ACCMODE) == O_RDONLY && is_stored_file(open->path)
           && checksum_path(open->path, &size, &now) && size == (uint64_t) open->status.st_size
           && checksum_file(open->fd, 0, size, &before) && before == now;
}

static int access_for(int flags) {
    if (flags & O_PATH) {
        return F_OK;
    }
    if ((flags & O_ACCMODE) == O_RDONLY) {
        return R_OK;
    }
    return flags & O_RDWR ? R_OK | W_OK : W_OK;
}

static bool add_checks(Inventory* inventory, const Open* open, bool locked, Error* error) {
    bool writable = (open->flags & O_ACCMODE) != O_RDONLY;
    if (has_fate(open, CRAC_FATE_UNCHANGED)) {
        if (S_ISDIR(open->status.st_mode)) {
            return data_files_add_directory(inventory, open->path);
        }
        return data_files_add_open(inventory, open->path, GUARD_SAME, GUARD_SAME, locked, error);
    }
    if (is_log(open)) {
        strings_add(&inventory->logs, "%s", open->path);
        return data_files_add_open(inventory, open->path, GUARD_FREE, GUARD_WARN, locked, error);
    }
    if (has_fate(open, CRAC_FATE_REOPEN)) {
        path_set_add(&inventory->loose, open->path, 0);
    } else if (!writable && is_stored_file(open->path)) {
        return inventory_add_need(inventory, open->path, error);
    } else if (strncmp(open->path, "/proc/", strlen("/proc/")) != 0) {
        inventory_add_opening(inventory, open->path, access_for(open->flags), 0);
    }
    const char* mode = has_fate(open, CRAC_FATE_KEEP) ? GUARD_SIZE : GUARD_WARN;
    if (locked) {
        mode = GUARD_SAME;
    }
    if (!writable) {
        return true;
    }
    return data_files_add_open(inventory, open->path, mode, GUARD_WARN, locked, error);
}

bool is_left_to_callers(const Manifest* manifest, int fd, const char* path) {
    return manifest->tool != NULL && fd < CRAC_CALLERS_DESCRIPTORS && strcmp(path, "/dev/null") == 0;
}

static bool add_descriptor(Inventory* inventory, const Open* open, Error* error) {
    bool is_file = *open->path == '/', keep = has_fate(open, CRAC_FATE_KEEP);
    if (keep && is_left_to_callers(inventory->manifest, open->fd, open->path)) {
        return true;
    }
    inventory->manifest->first_fd = MIN(inventory->manifest->first_fd, (uint64_t) open->fd);
    if (has_fate(open, CRAC_FATE_DETACH)) {
        strings_add(&inventory->logs, "%s", open->path);
        return add_recipe(inventory, open, recipe_to_detach(open->fd));
    }
    if (has_fate(open, CRAC_FATE_RESET)) {
        return add_recipe(inventory, open, format_text(RECIPE_RESET));
    }
    if (has_fate(open, CRAC_FATE_ROAM) || has_fate(open, CRAC_FATE_OPTIONAL)) {
        const char* recipe = recipe_to_reopen(open->fd, open->path, false, error);
        const char* prefix = has_fate(open, CRAC_FATE_ROAM) ? RECIPE_ROAM : RECIPE_OPTIONAL;
        return recipe != NULL && add_recipe(inventory, open, format_text("%s%s", prefix, recipe));
    }
    if (has_fate(open, CRAC_FATE_LEASE) || has_fate(open, CRAC_FATE_OWN_LEASE)) {
        int64_t family = message_number(inventory->request, CRAC_KEY_FAMILY);
        return add_recipe(inventory, open, recipe_for_lease(has_fate(open, CRAC_FATE_OWN_LEASE), family, open->path));
    }
    if (!is_file) {
        if (keep) {
            return true;
        }
        return add_recipe(inventory, open, recipe_to_reopen(open->fd, open->path, false, error));
    }
    if (is_own_file(inventory, open)) {
        add_locks(inventory, open);
        return add_recipe(inventory, open, recipe_to_reopen(open->fd, open->path, false, error));
    }
    if (keep && is_installed_again(open)) {
        if (!add_recipe(inventory, open, recipe_to_reopen(open->fd, open->path, false, error))) {
            return false;
        }
        return inventory_add_need(inventory, open->path, error);
    }
    if (keep && is_ours_to_carry(inventory, open)) {
        add_locks(inventory, open);
        long index = carry_add_deleted(inventory, open->path, open->status.st_ino, (uint64_t) open->status.st_size,
                                       open->fd, error);
        return index >= 0 && add_recipe(inventory, open, recipe_for_deleted(open->fd, (size_t) index));
    }
    if (keep && open->deleted) {
        return true;
    }
    /* CRIU would wait for a lock, with all signals blocked. */
    bool locked = add_locks(inventory, open);
    bool is_about_jvm = strncmp(open->path, inventory_proc(inventory, ""), strlen(inventory_proc(inventory, ""))) == 0;
    const char* path =
        is_about_jvm ? format_text("/proc/self/%s", open->path + strlen(inventory_proc(inventory, ""))) : open->path;
    bool is_saved = keep && !locked && (!is_about_jvm || inventory->options->keep_pids);
    if (!is_saved
        && !add_recipe(inventory, open, recipe_to_reopen(open->fd, path, has_fate(open, CRAC_FATE_APPEND), error))) {
        return false;
    }
    return add_checks(inventory, open, locked, error);
}

bool descriptors_add(Inventory* inventory, Error* error) {
    const char* claim;
    for (size_t i = 0; (claim = message_next(inventory->request, CRAC_KEY_STAND_IN, &i)) != NULL;) {
        int stand_in, real;
        if (sscanf(claim, CRAC_STAND_IN_FORMAT, &stand_in, &real) == 2) {
            dup2(real, stand_in);
        }
    }
    for (size_t i = 0; (claim = message_next(inventory->request, CRAC_KEY_DESCRIPTOR, &i)) != NULL;) {
        Open open = { .fd = atoi(claim), .fate = crac_text_after(claim, CRAC_NUMBERED_FORMAT) };
        inventory->manifest->free_fd = MAX(inventory->manifest->free_fd, (uint64_t) open.fd + 1);
        open.path = read_proc_link(format_text("/proc/self/fd/%d", open.fd), &open.deleted);
        open.flags = fcntl(open.fd, F_GETFL);
        if (open.path == NULL || fstat(open.fd, &open.status) != 0) {
            return fail_system(error, "cannot examine descriptor %d", open.fd);
        }
        if (!add_descriptor(inventory, &open, error)) {
            return false;
        }
        /* The JVM's descriptors were inherited to be looked at. CRIU must not find them here too. */
        if (has_fate(&open, CRAC_FATE_KEEP)) {
            close(open.fd);
        } else {
            fcntl(open.fd, F_SETFD, FD_CLOEXEC);
        }
    }
    return true;
}
