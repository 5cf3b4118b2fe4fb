/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "carry.h"
#include "cracimage.h"
#include "data_files.h"
#include "descriptors.h"
#include "recipe.h"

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

/* Returns whether there are any. Only the JVM's own fdinfo shows its POSIX locks. */
static bool add_locks(Inventory* inventory, const Open* open) {
    Manifest* manifest = inventory->manifest;
    size_t before = manifest->lock_count;
    FILE* info = fopen(inventory_proc(inventory, format_text("fdinfo/%d", open->fd)), "re");
    for (char line[256], kind[16], type[16], end[24]; info != NULL && fgets(line, sizeof(line), info) != NULL; ) {
        uint64_t start;
        if (sscanf(line, "lock: %*d: %15s ADVISORY %15s %*d %*s %" SCNu64 " %23s", kind, type, &start, end) == 4) {
            Lock* lock = APPEND(manifest->locks, manifest->lock_count);
            *lock = (Lock) { .fd = open->fd, .exclusive = strcmp(type, "WRITE") == 0, .start = start, .path = open->path,
                             .length = strcmp(end, "EOF") == 0 ? 0 : strtoull(end, NULL, 10) - start + 1 };
            strcpy(lock->kind, strcmp(kind, "POSIX") == 0 ? "posix" : strcmp(kind, "FLOCK") == 0 ? "flock" : "ofd");
        }
    }
    if (info != NULL) {
        fclose(info);
    }
    return manifest->lock_count > before;
}

static bool add_recipe(Inventory* inventory, const Open* open, char* recipe) {
    *APPEND(inventory->manifest->descriptors, inventory->manifest->descriptor_count) = (Descriptor) { open->fd, recipe };
    return recipe != NULL;
}

static bool is_log(const Open* open) {
    bool appends = (open->flags & O_APPEND) && (open->flags & O_ACCMODE) != O_RDONLY;
    return has_fate(open, CRAC_FATE_APPEND) || (appends && has_fate(open, CRAC_FATE_REOPEN));
}

/* With keep_pids a child may share a deleted file, and CRIU has the privileges to save it. It also saves memfds. */
static bool is_ours_to_carry(const Inventory* inventory, const Open* open) {
    return open->deleted && S_ISREG(open->status.st_mode) && !inventory->options->keep_pids
        && (strncmp(open->path, "/memfd:", strlen("/memfd:")) != 0 || strcmp(open->path, "/memfd:" DELETED_MEMFD_NAME) == 0);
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

static bool add_checks(Inventory* inventory, const Open* open, bool locked) {
    bool writable = (open->flags & O_ACCMODE) != O_RDONLY;
    if (has_fate(open, CRAC_FATE_UNCHANGED)) {
        return S_ISDIR(open->status.st_mode) ? data_files_add_directory(inventory, open->path)
                                             : data_files_add_open(inventory, open->path, GUARD_SAME, GUARD_SAME, locked);
    } else if (is_log(open)) {
        strings_add(&inventory->logs, "%s", open->path);
        return data_files_add_open(inventory, open->path, GUARD_FREE, GUARD_WARN, locked);
    }
    if (has_fate(open, CRAC_FATE_REOPEN)) {
        path_set_add(&inventory->loose, open->path, 0);
    } else if (!writable && is_stored_file(open->path)) {
        return inventory_add_need(inventory, open->path);
    } else if (strncmp(open->path, "/proc/", strlen("/proc/")) != 0) {
        int access = (open->flags & O_PATH) ? F_OK : !writable ? R_OK : (open->flags & O_RDWR) ? R_OK | W_OK : W_OK;
        inventory_add_opening(inventory, open->path, access, 0);
    }
    const char* mode = locked ? GUARD_SAME : has_fate(open, CRAC_FATE_KEEP) ? GUARD_SIZE : GUARD_WARN;
    return !writable || data_files_add_open(inventory, open->path, mode, GUARD_WARN, locked);
}

static bool add_descriptor(Inventory* inventory, const Open* open) {
    bool is_file = *open->path == '/', keep = has_fate(open, CRAC_FATE_KEEP);
    if (has_fate(open, CRAC_FATE_DETACH)) {
        strings_add(&inventory->logs, "%s", open->path);
        return add_recipe(inventory, open, recipe_to_detach(open->fd));
    } else if (has_fate(open, CRAC_FATE_RESET)) {
        return add_recipe(inventory, open, format_text(RECIPE_RESET));
    } else if (has_fate(open, CRAC_FATE_ROAM) || has_fate(open, CRAC_FATE_OPTIONAL)) {
        const char* recipe = recipe_to_reopen(open->fd, open->path, false);
        const char* prefix = has_fate(open, CRAC_FATE_ROAM) ? RECIPE_ROAM : RECIPE_OPTIONAL;
        return recipe != NULL && add_recipe(inventory, open, format_text("%s%s", prefix, recipe));
    } else if (has_fate(open, CRAC_FATE_LEASE) || has_fate(open, CRAC_FATE_OWN_LEASE)) {
        int64_t family = message_number(inventory->request, CRAC_KEY_FAMILY);
        return add_recipe(inventory, open, recipe_for_lease(has_fate(open, CRAC_FATE_OWN_LEASE), family, open->path));
    } else if (!is_file) {
        return keep || add_recipe(inventory, open, recipe_to_reopen(open->fd, open->path, false));
    } else if (is_own_file(inventory, open)) {
        add_locks(inventory, open);
        return add_recipe(inventory, open, recipe_to_reopen(open->fd, open->path, false));
    } else if (keep && is_installed_again(open)) {
        return add_recipe(inventory, open, recipe_to_reopen(open->fd, open->path, false))
            && inventory_add_need(inventory, open->path);
    } else if (keep && is_ours_to_carry(inventory, open)) {
        add_locks(inventory, open);
        long index = carry_add_deleted(inventory, open->path, open->status.st_ino, (uint64_t) open->status.st_size, open->fd);
        return index >= 0 && add_recipe(inventory, open, recipe_for_deleted(open->fd, (size_t) index));
    } else if (keep && open->deleted) {
        return true;
    }
    /* CRIU would wait for a lock, with all signals blocked. */
    bool locked = add_locks(inventory, open);
    bool is_about_jvm = strncmp(open->path, inventory_proc(inventory, ""), strlen(inventory_proc(inventory, ""))) == 0;
    const char* path = is_about_jvm ? format_text("/proc/self/%s", open->path + strlen(inventory_proc(inventory, ""))) : open->path;
    return ((keep && !locked && (!is_about_jvm || inventory->options->keep_pids))
            || add_recipe(inventory, open, recipe_to_reopen(open->fd, path, has_fate(open, CRAC_FATE_APPEND))))
        && add_checks(inventory, open, locked);
}

bool descriptors_add(Inventory* inventory) {
    const char* claim;
    for (size_t i = 0; (claim = message_next(inventory->request, CRAC_KEY_STAND_IN, &i)) != NULL; ) {
        dup2(atoi(strchr(claim, ' ')), atoi(claim));
    }
    for (size_t i = 0; (claim = message_next(inventory->request, CRAC_KEY_DESCRIPTOR, &i)) != NULL; ) {
        Open open = { .fd = atoi(claim), .fate = strchr(claim, ' ') + 1 };
        inventory->manifest->free_fd = MAX(inventory->manifest->free_fd, (uint64_t) open.fd + 1);
        open.path = read_proc_link(format_text("/proc/self/fd/%d", open.fd), &open.deleted);
        open.flags = fcntl(open.fd, F_GETFL);
        if (open.path == NULL || fstat(open.fd, &open.status) != 0) {
            return system_problem("cannot examine descriptor %d", open.fd);
        }
        if (!add_descriptor(inventory, &open)) {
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
