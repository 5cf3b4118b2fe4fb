/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/guards.h"
#include "host/neighbours.h"
#include "image/manifest.h"
#include "pages/checksum.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/path_set.h"
#include "util/strings_list.h"

#define MAX_WARNINGS 10

typedef struct {
    const PathSet* guarded;
    const char* mode; /* of the neighbours that are being visited */
    Strings* warnings;
    int warnings_left;
} Check;

bool guard_is_strict(const char* mode) {
    return strcmp(mode, GUARD_FREE) != 0 && strcmp(mode, GUARD_WARN) != 0;
}

static bool report(Check* check, bool refuse, const char* path, const char* change, Error* error) {
    if (refuse) {
        return fail(error,
                    "%s %s since the checkpoint, and a copy would lose that change; "
                    "start normally, and take a new checkpoint",
                    path, change);
    }
    if (check->warnings_left-- > 0) {
        strings_add(check->warnings,
                    "%s %s since the checkpoint, and this copy may overwrite that change. "
                    "The policy action 'unchanged' would refuse the restore.",
                    path, change);
    }
    return true;
}

static bool check_file(Check* check, const Guard* guard, Error* error) {
    bool strict = guard_is_strict(guard->mode);
    if (strcmp(guard->mode, GUARD_FREE) == 0 || (!strict && check->warnings_left <= 0)) {
        return true;
    }
    uint64_t size, checksum;
    if (!checksum_path(guard->path, &size, &checksum)) {
        if (errno == ENOENT) {
            return report(check, strict, guard->path, "has been removed", error);
        }
        if (strict) {
            return fail_system(error, "it needs %s", guard->path);
        }
        return true;
    }
    bool refuse = strcmp(guard->mode, GUARD_SIZE) == 0 ? size != guard->size : strict;
    if (size == guard->size && checksum == guard->checksum) {
        return true;
    }
    return report(check, refuse, guard->path, "has changed", error);
}

static bool check_neighbour(const char* path, const struct stat* status, void* context, Error* error) {
    Check* check = context;
    if (path_set_find(check->guarded, path) >= 0) {
        return true;
    }
    return report(check, guard_is_strict(check->mode), path, "has been created beside the JVM's data", error);
}

/* A store that is still there has removed that file on purpose. An empty one is a lock. */
static bool is_part_of_store(const Manifest* manifest, const Guard* guard) {
    for (const Neighbours* store = manifest->neighbours; store < manifest->neighbours + manifest->neighbours_count;
         store++) {
        size_t length = strlen(store->path);
        if (store->deep && strncmp(guard->path, store->path, length) == 0 && guard->path[length] == '/'
            && guard->size > 0 && access(store->path, F_OK) == 0) {
            return true;
        }
    }
    return false;
}

bool guards_check(const Manifest* manifest, const PathSet* absent, Strings* warnings, Error* error) {
    SCOPED(PathSet) guarded = { 0 };
    Check check = { .guarded = &guarded, .warnings = warnings, .warnings_left = warnings != NULL ? MAX_WARNINGS : 0 };
    for (size_t i = 0; i < manifest->guard_count; i++) {
        const Guard* guard = &manifest->guards[i];
        path_set_add(&guarded, guard->path, i);
        bool comes_back = path_set_find(absent, guard->path) >= 0 && !is_part_of_store(manifest, guard);
        if (!comes_back && !check_file(&check, guard, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < manifest->neighbours_count; i++) {
        check.mode = manifest->neighbours[i].mode;
        if (!neighbours_visit(&manifest->neighbours[i], check_neighbour, &check, error)) {
            return false;
        }
    }
    return true;
}
