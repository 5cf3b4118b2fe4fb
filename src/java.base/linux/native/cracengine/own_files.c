/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "leftovers.h"
#include "own_files.h"
#include "provide.h"
#include "recipe.h"

#define FOLDER_PREFIX ".crac-copy-"
/* A folder has this name until its lease is taken. */
#define DRAFT_TEMPLATE ".crac-draft-XXXXXX"
/* The two bytes before it are those of the lease on shared files. */
#define OWN_BYTE 2
/* Two copies that start together see each other. After a random pause one is first. */
#define CONTESTS        4
#define LONGEST_PAUSE_US 8000

/* A directory that has own paths. */
typedef struct {
    const char* directory;
    off_t byte;
    PathSet paths;
    const char* pinned;     /* one of them, or NULL */
    const char* writable;   /* the same */
    bool is_foreign;        /* whether one belongs to another user */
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
    fcntl(fd, F_OFD_SETLK, &(struct flock) { .l_type = type, .l_start = byte, .l_len = 1 });
}

/* Without locks nobody can tell, and so it may be. A length of 0 has no end. */
static bool is_locked_by_another(int fd, off_t start, off_t length) {
    struct flock other = { .l_type = F_WRLCK, .l_start = start, .l_len = length };
    return fcntl(fd, F_OFD_GETLK, &other) != 0 || other.l_type != F_UNLCK;
}

static Lease survey(const Manifest* manifest, const char* recipe) {
    Lease lease = { .directory = strchr(recipe, '/'), .byte = atoll(recipe + strlen(RECIPE_OWN_LEASE)) + OWN_BYTE };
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
    for (int contest = 1; ; contest++) {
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
    DIR* all = opendir(parent);
    for (const struct dirent* entry; all != NULL && (entry = readdir(all)) != NULL; ) {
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
    if (all != NULL) {
        closedir(all);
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

static int refuse_sharing(const char* path, const char* reason) {
    problem("the temporary file %s may belong to another copy, or to the original, and this one cannot have its own: %s; "
            "end that JVM, or give each copy a temporary directory at this path, as a container has", path, reason);
    return -1;
}

/* Returns the lease, or -1. */
static int place(Message* message, int generation, Manifest* manifest, const Lease* lease) {
    /* Native code has never known of a folder. */
    bool was_moved = own_files_is_folder(lease->directory);
    const char* parent = was_moved ? parent_path(lease->directory) : lease->directory;
    /* If that fails, what belongs into the directory has the say. */
    bool is_reached = carried_make_directory(generation, parent);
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
    } else if (is_pinned) {
        return refuse_sharing(lease->pinned, "native code writes there");
    }
    if (has_leases) {
        sift_abandoned_folders(parent, manifest, lease);
    }
    char* folder;
    int own = make_folder(parent, lease->byte, &folder);
    if (own < 0) {
        const char* reason = format_text("%s: %m", parent);
        return is_alone || lease->writable == NULL ? real : refuse_sharing(lease->writable, reason);
    }
    close(real);
    move_all(manifest, lease, folder);
    message_add(message, CRAC_KEY_MOVED_FROM, "%s", lease->directory);
    message_add(message, CRAC_KEY_MOVED_TO, "%s", folder);
    return own;
}

bool own_files_place(Handover* handover, int generation, Manifest* manifest, bool carry) {
    for (const Descriptor* each = manifest->descriptors; each < manifest->descriptors + manifest->descriptor_count; each++) {
        if (!own_files_is_lease(each->recipe)) {
            continue;
        }
        Lease lease = survey(manifest, each->recipe);
        bool has_files = carry && lease.paths.tree != NULL;
        int fd = has_files ? place(handover->message, generation, manifest, &lease) : open("/dev/null", O_PATH);
        if (!move_descriptor(fd, each->fd)) {
            return false;
        }
    }
    return true;
}

static bool give_if_moved(Handover* handover, PathSet* given, const char* path, int flags) {
    const char* from;
    for (size_t i = 0; (from = message_next(handover->message, CRAC_KEY_MOVED_FROM, &i)) != NULL; ) {
        const char* folder = message_next(handover->message, CRAC_KEY_MOVED_TO, &i);
        if (strncmp(path, folder, strlen(folder)) != 0 || path_set_find(given, path) >= 0) {
            continue;
        }
        path_set_add(given, path, 0);
        int fd = handover_descriptor(handover, CRAC_KEY_CLOSE, open(path, flags | O_NONBLOCK));
        /* CRIU knows a file by its path without the first slash. */
        const char* old_path = format_text("%s%s", from, path + strlen(folder));
        strings_add(&handover->arguments, "--inherit-fd=fd[%d]:%s", fd, old_path + strspn(old_path, "/"));
        return fd >= 0;
    }
    return true;
}

bool own_files_give_mapped(Handover* handover, const Manifest* manifest) {
    if (message_last(handover->message, CRAC_KEY_MOVED_TO, NULL) == NULL) {
        return true;
    }
    PathSet given = { 0 };
    bool ok = true;
    for (const Opening* file = manifest->openings; ok && file < manifest->openings + manifest->opening_count; file++) {
        ok = give_if_moved(handover, &given, file->path, file->access & W_OK ? O_RDWR : O_RDONLY);
    }
    for (const FileRecord* file = manifest->needs; ok && file < manifest->needs + manifest->need_count; file++) {
        ok = give_if_moved(handover, &given, file->path, O_RDONLY);
    }
    return ok;
}
