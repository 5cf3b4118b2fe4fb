/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "cracimage.h"
#include "host/carried.h"
#include "image/manifest.h"
#include "recipes/recipe.h"
#include "restore/plan.h"
#include "restore/provide/leftovers.h"
#include "restore/provide/own_files.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_systems.h"
#include "util/message.h"
#include "util/path_set.h"

#define FOLDER_PREFIX ".crac-copy-"
/* A folder has this name until its lease is taken. */
#define DRAFT_TEMPLATE ".crac-draft-XXXXXX"
/* Two copies that start together see each other. After a random pause one is first. */
#define CONTESTS         4
#define LONGEST_PAUSE_US 8000

/* A directory that has own paths. */
typedef struct {
    const char* directory;
    off_t byte;
    PathSet paths;
    const char* pinned;   /* one of them, or NULL */
    const char* writable; /* the same */
    bool is_foreign;      /* whether one belongs to another user */
} Lease;

bool own_files_is_lease(const char* recipe) {
    return strncmp(recipe, RECIPE_OWN_LEASE " ", strlen(RECIPE_OWN_LEASE " ")) == 0;
}

static bool is_folder_name(const char* name) {
    return strncmp(name, FOLDER_PREFIX, strlen(FOLDER_PREFIX)) == 0;
}

bool own_files_is_folder(const char* path) {
    return is_folder_name(strrchr(path, '/') + 1) || leftovers_is_name(strrchr(path, '/') + 1);
}

static void set_lock(int fd, short type, off_t byte) {
    fcntl(fd, F_OFD_SETLK, &(struct flock){ .l_type = type, .l_start = byte, .l_len = 1 });
}

/* Without locks nobody can tell, and so it may be. A length of 0 has no end. */
static bool is_locked_by_another(int fd, off_t start, off_t length) {
    struct flock other = { .l_type = F_WRLCK, .l_start = start, .l_len = length };
    return fcntl(fd, F_OFD_GETLK, &other) != 0 || other.l_type != F_UNLCK;
}

static Lease survey(const Manifest* manifest, const char* recipe) {
    Lease lease = { .directory = strchr(recipe, '/'),
                    .byte = atoll(recipe + strlen(RECIPE_OWN_LEASE)) + CRAC_OWN_LEASE_BYTE };
    for (const OwnPath* own = manifest->own; own < manifest->own + manifest->own_count; own++) {
        struct stat status;
        if (strcmp(parent_path(own->path), lease.directory) != 0) {
            continue;
        }
        path_set_add(&lease.paths, own->path, 0);
        if (own->is_pinned) {
            lease.pinned = own->path;
        }
        if (lstat(own->path, &status) == 0) {
            lease.is_foreign |= status.st_uid != geteuid();
            if (access(own->path, W_OK) == 0) {
                lease.writable = own->path;
            }
        }
    }
    return lease;
}

static bool take_alone(int fd, const Lease* lease) {
    for (int contest = 1;; contest++) {
        set_lock(fd, F_RDLCK, lease->byte);
        if (!is_locked_by_another(fd, lease->byte, 1)) {
            return true;
        }
        set_lock(fd, F_UNLCK, lease->byte);
        unsigned pause;
        if (lease->pinned == NULL || contest == CONTESTS || getrandom(&pause, sizeof(pause), 0) < 0) {
            return false;
        }
        usleep(pause % LONGEST_PAUSE_US);
    }
}

static void sift_abandoned_folders(const char* parent, const Manifest* manifest, const Lease* lease) {
    SCOPED(DIR)* all = opendir(parent);
    for (const struct dirent* entry; all != NULL && (entry = readdir(all)) != NULL;) {
        if (!is_folder_name(entry->d_name)) {
            continue;
        }
        struct stat status;
        int fd = openat(dirfd(all), entry->d_name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (fstat(fd, &status) == 0 && status.st_uid == geteuid() && !is_locked_by_another(fd, 0, 0)) {
            leftovers_sift(format_text("%s/%s", parent, entry->d_name), manifest, lease->directory);
        }
        close(fd);
    }
}

/* Returns its lease, or -1. */
static int make_folder(const char* parent, off_t byte, char** folder) {
    char* draft = format_text("%s/" DRAFT_TEMPLATE, parent);
    uint64_t number;
    if (getrandom(&number, sizeof(number), 0) != sizeof(number) || mkdtemp(draft) == NULL) {
        return -1;
    }
    *folder = format_text("%s/" FOLDER_PREFIX "%016" PRIx64, parent, number);
    int fd = open(draft, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    set_lock(fd, F_RDLCK, byte);
    if (rename(draft, *folder) != 0) {
        close(fd);
        return -1;
    }
    return fd;
}

/* The text may have something before its path. */
static void move(char** text, const Lease* lease, const char* folder) {
    char* path = strchr(*text, '/');
    if (path != NULL && path_set_find_above(&lease->paths, path) >= 0) {
        const char* below = path + strlen(lease->directory);
        *text = format_text("%.*s%s/%s", (int) (path - *text), *text, folder, below + (*below == '/'));
    }
}

#define MOVE_ALL(items, count, member) \
    for (size_t i = 0; i < manifest->count; i++) { \
        move(&manifest->items[i].member, lease, folder); \
    }

static void move_all(Manifest* manifest, const Lease* lease, const char* folder) {
    MOVE_ALL(own, own_count, path)
    MOVE_ALL(carried, carried_count, path)
    MOVE_ALL(needs, need_count, path)
    MOVE_ALL(code, code_count, path)
    MOVE_ALL(openings, opening_count, path)
    MOVE_ALL(locks, lock_count, path)
    MOVE_ALL(links, link_count, path)
    MOVE_ALL(links, link_count, target)
    for (Descriptor* each = manifest->descriptors; each < manifest->descriptors + manifest->descriptor_count; each++) {
        if (recipe_is_file(each->recipe)) {
            move(&each->recipe, lease, folder);
        }
    }
}

static int refuse_sharing(const char* path, const char* reason, Error* error) {
    fail(error,
         "the temporary file %s may belong to another copy, or to the original, and this one cannot have its own: %s; "
         "end that JVM, or give each copy a temporary directory at this path, as a container has",
         path, reason);
    return -1;
}

/* Returns the lease, or -1. */
static int place(RestorePlan* plan, const Lease* lease, Error* error) {
    Manifest* manifest = image_edit_manifest(plan->image);
    /* Native code has never known of a folder. */
    bool was_moved = own_files_is_folder(lease->directory);
    const char* parent = was_moved ? parent_path(lease->directory) : lease->directory;
    /* If that fails, what belongs into the directory has the say. */
    bool is_reached = carried_make_directory(plan->image, parent);
    int real = open(parent, O_RDONLY | O_DIRECTORY);
    if (!is_reached || real < 0) {
        close(real);
        return open("/dev/null", O_PATH);
    }
    /* Other hosts do not see a lock on a directory. */
    bool has_leases = !is_on_network(real);
    bool is_alone = !was_moved && has_leases && take_alone(real, lease);
    bool is_pinned = lease->pinned != NULL && !was_moved;
    if (is_alone && (is_pinned || !lease->is_foreign)) {
        return real;
    }
    if (is_pinned) {
        return refuse_sharing(lease->pinned, "native code writes there", error);
    }
    if (has_leases) {
        sift_abandoned_folders(parent, manifest, lease);
    }
    char* folder;
    int own = make_folder(parent, lease->byte, &folder);
    if (own < 0) {
        const char* reason = format_text("%s: %m", parent);
        if (is_alone || lease->writable == NULL) {
            return real;
        }
        return refuse_sharing(lease->writable, reason, error);
    }
    close(real);
    move_all(manifest, lease, folder);
    message_add(plan->message, CRAC_KEY_MOVED_FROM, "%s", lease->directory);
    message_add(plan->message, CRAC_KEY_MOVED_TO, "%s", folder);
    return own;
}

bool own_files_place(RestorePlan* plan, bool carry, Error* error) {
    const Manifest* manifest = image_manifest(plan->image);
    for (const Descriptor* each = manifest->descriptors; each < manifest->descriptors + manifest->descriptor_count;
         each++) {
        if (!own_files_is_lease(each->recipe)) {
            continue;
        }
        Lease lease = survey(manifest, each->recipe);
        bool has_files = carry && lease.paths.tree != NULL;
        int fd = has_files ? place(plan, &lease, error) : open("/dev/null", O_PATH);
        if (!move_descriptor(fd, each->fd, error)) {
            return false;
        }
    }
    return true;
}

static bool give_if_moved(RestorePlan* plan, PathSet* given, const char* path, int flags, Error* error) {
    const char* from;
    for (size_t i = 0; (from = message_next(plan->message, CRAC_KEY_MOVED_FROM, &i)) != NULL;) {
        const char* folder = message_next(plan->message, CRAC_KEY_MOVED_TO, &i);
        if (strncmp(path, folder, strlen(folder)) != 0 || path_set_find(given, path) >= 0) {
            continue;
        }
        path_set_add(given, path, 0);
        OWNED char* old_path = format_text("%s%s", from, path + strlen(folder));
        return plan_substitute_file(plan, old_path, open(path, flags | O_NONBLOCK), error) >= 0;
    }
    return true;
}

bool own_files_give_mapped(RestorePlan* plan, Error* error) {
    const Manifest* manifest = image_manifest(plan->image);
    if (message_last(plan->message, CRAC_KEY_MOVED_TO, NULL) == NULL) {
        return true;
    }
    SCOPED(PathSet) given = { 0 };
    for (size_t i = 0; i < manifest->opening_count; i++) {
        const Opening* file = &manifest->openings[i];
        if (!give_if_moved(plan, &given, file->path, file->access & W_OK ? O_RDWR : O_RDONLY, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < manifest->need_count; i++) {
        if (!give_if_moved(plan, &given, manifest->needs[i].path, O_RDONLY, error)) {
            return false;
        }
    }
    return true;
}
