/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/trusted_way.h"

bool way_accepts(uid_t image_owner, int directory, const struct stat* entry, const char* path, Error* error) {
    struct stat parent;
    if (entry->st_uid == geteuid() || entry->st_uid == 0 || entry->st_uid == image_owner) {
        return true;
    }
    if (fstat(directory, &parent) == 0 && (parent.st_mode & (S_IWGRP | S_IWOTH)) == 0) {
        return true;
    }
    return fail(error,
                "%s belongs to another user (%u), in the place of the JVM's temporary files; remove it, "
                "or restore with a temporary directory that is not shared",
                path, entry->st_uid);
}

typedef struct {
    uid_t image_owner;
    bool create;
    int links_left;
} Way;

static int follow(Way* way, int start, const char* start_path, const char* path, Error* error);

static int follow_link(Way* way, int directory, const char* directory_path, int link, const char* path, Error* error) {
    char target[PATH_MAX] = "";
    errno = ELOOP;
    if (way->links_left-- == 0 || readlinkat(link, "", target, sizeof(target) - 1) < 0) {
        fail_system(error, "cannot follow %s", path);
        return -1;
    }
    return follow(way, directory, directory_path, target, error);
}

static int step(Way* way, int directory, const char* directory_path, const char* name, const char* path, Error* error) {
    int fd = openat(directory, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 && !way->create) {
        return WAY_MISSING;
    }
    if (fd < 0 && (mkdirat(directory, name, 0700) == 0 || errno == EEXIST)) {
        fd = openat(directory, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    }
    struct stat status;
    int next = -1;
    if (fd < 0 || fstat(fd, &status) != 0) {
        fail_system(error, "cannot create %s", path);
    } else if (way_accepts(way->image_owner, directory, &status, path, error)) {
        if (!S_ISLNK(status.st_mode)) {
            return fd;
        }
        next = follow_link(way, directory, directory_path, fd, path, error);
    }
    close(fd);
    return next;
}

static int follow(Way* way, int start, const char* start_path, const char* path, Error* error) {
    int directory = openat(start, *path == '/' ? "/" : ".", O_PATH | O_CLOEXEC);
    OWNED char* reached = copy_text(*path == '/' ? "" : start_path);
    OWNED char* names = copy_text(path);
    for (char *rest = names, *name; directory >= 0 && (name = strsep(&rest, "/")) != NULL;) {
        if (*name != '\0') {
            char* next_path = format_text("%s/%s", reached, name);
            int next = step(way, directory, reached, name, next_path, error);
            close(directory);
            free(reached);
            directory = next;
            reached = next_path;
        }
    }
    return directory;
}

int way_open_directory(uid_t image_owner, const char* path, bool create, Error* error) {
    return follow(&(Way){ image_owner, create, MAXSYMLINKS }, AT_FDCWD, ".", path, error);
}
