/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/carried.h"
#include "host/walk.h"
#include "image/manifest.h"
#include "recipes/recipe.h"
#include "restore/provide/leftovers.h"
#include "util/allocation.h"
#include "util/error.h"
#include "util/file_systems.h"
#include "util/path_set.h"

#define PREFIX ".crac-left-"

typedef struct {
    PathSet current;
    const char* parent; /* of the own path that is being cleared */
    char* place;        /* NULL until it is needed */
} Clearing;

bool leftovers_is_name(const char* name) {
    return strncmp(name, PREFIX, strlen(PREFIX)) == 0;
}

static char* make_place(const char* parent) {
    return mkdtemp(format_text("%s/" PREFIX "XXXXXX", parent));
}

static int remove_if_empty(const char* path, const struct stat* status, int type, struct FTW* place) {
    rmdir(path);
    return 0;
}

/* Returns whether that was all. */
static bool remove_empty_directories(const char* root) {
    nftw(root, remove_if_empty, 8, FTW_DEPTH | FTW_PHYS);
    return lstat(root, &(struct stat){ 0 }) != 0;
}

static bool make_way(const char* directory) {
    return access(directory, F_OK) == 0 || (make_way(parent_path(directory)) && mkdir(directory, 0700) == 0);
}

static WalkStep move_unless_current(const char* path, const struct stat* status, int depth, void* context,
                                    Error* error) {
    Clearing* clearing = context;
    if (path_set_find(&clearing->current, path) >= 0) {
        return WALK_ON;
    }
    if (remove_empty_directories(path)) {
        return WALK_PAST;
    }
    if (clearing->place == NULL) {
        clearing->place = make_place(clearing->parent);
    }
    const char* target = format_text("%s/%s", clearing->place ?: "", path + strlen(clearing->parent));
    if (clearing->place != NULL && make_way(parent_path(target)) && rename(path, target) == 0) {
        return WALK_PAST;
    }
    if (S_ISDIR(status->st_mode)) {
        /* An overlay does not rename a directory of its lower layers. */
        return WALK_ON;
    }
    fail_system(error, "cannot move %s aside, which an earlier copy has written", path);
    return WALK_FAILED;
}

bool leftovers_set_aside(const Manifest* manifest, const PathSet* absent, Error* error) {
    Clearing clearing = { .parent = "" };
    for (const Carried* file = manifest->carried;
         manifest->own_count > 0 && file < manifest->carried + manifest->carried_count; file++) {
        if (!carried_is(file, "deleted") && path_set_find(absent, file->path) < 0) {
            path_set_add(&clearing.current, file->path, 0);
        }
    }
    /* A log is not carried, and goes on. */
    for (const Descriptor* each = manifest->descriptors; each < manifest->descriptors + manifest->descriptor_count;
         each++) {
        if (recipe_is_file(each->recipe) && path_set_find(absent, strchr(each->recipe, '/')) < 0) {
            path_set_add(&clearing.current, strchr(each->recipe, '/'), 0);
        }
    }
    for (const OwnPath* own = manifest->own; own < manifest->own + manifest->own_count; own++) {
        if (strcmp(clearing.parent, parent_path(own->path)) != 0) {
            clearing = (Clearing){ clearing.current, parent_path(own->path), NULL };
        }
        if (!walk(own->path, move_unless_current, &clearing, error)) {
            return false;
        }
    }
    return true;
}

void leftovers_sift(const char* folder, const Manifest* manifest, const char* directory) {
    bool is_of_image = false;
    for (const Carried* file = manifest->carried; file < manifest->carried + manifest->carried_count; file++) {
        struct stat status;
        if (strncmp(file->path, directory, strlen(directory)) != 0) {
            continue;
        }
        const char* path = format_text("%s/%s", folder, file->path + strlen(directory));
        if (lstat(path, &status) == 0) {
            is_of_image = true;
            if (S_ISLNK(status.st_mode) || carried_has_stamp(file, &status)) {
                unlink(path);
            }
        }
    }
    char* place = !remove_empty_directories(folder) && is_of_image ? make_place(parent_path(folder)) : NULL;
    if (place != NULL) {
        rename(folder, place);
    }
}
