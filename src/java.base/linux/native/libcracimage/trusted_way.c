/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "problem.h"
#include "trusted_way.h"

bool way_accepts(uid_t image_owner, int directory, const struct stat* entry, const char* path) {
    struct stat parent;
    if (entry->st_uid == geteuid() || entry->st_uid == 0 || entry->st_uid == image_owner) {
        return true;
    } else if (fstat(directory, &parent) == 0 && (parent.st_mode & (S_IWGRP | S_IWOTH)) == 0) {
        return true;
    }
    return problem("%s belongs to another user (%u), in the place of the JVM's temporary files; remove it, "
                   "or restore with a temporary directory that is not shared", path, entry->st_uid);
}

typedef struct {
    uid_t image_owner;
    bool create;
    int links_left;
} Way;

static int follow(Way* way, int start, const char* start_path, const char* path);

static int follow_link(Way* way, int directory, const char* directory_path, int link, const char* path) {
    char target[PATH_MAX] = "";
    errno = ELOOP;
    if (way->links_left-- == 0 || readlinkat(link, "", target, sizeof(target) - 1) < 0) {
        system_problem("cannot follow %s", path);
        return -1;
    }
    return follow(way, directory, directory_path, target);
}

static int step(Way* way, int directory, const char* directory_path, const char* name, const char* path) {
    int fd = openat(directory, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 && !way->create) {
        return WAY_MISSING;
    } else if (fd < 0 && (mkdirat(directory, name, 0700) == 0 || errno == EEXIST)) {
        fd = openat(directory, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    }
    struct stat status;
    int next = -1;
    if (fd < 0 || fstat(fd, &status) != 0) {
        system_problem("cannot create %s", path);
    } else if (way_accepts(way->image_owner, directory, &status, path)) {
        if (!S_ISLNK(status.st_mode)) {
            return fd;
        }
        next = follow_link(way, directory, directory_path, fd, path);
    }
    close(fd);
    return next;
}

static int follow(Way* way, int start, const char* start_path, const char* path) {
    int directory = openat(start, *path == '/' ? "/" : ".", O_PATH | O_CLOEXEC);
    char* reached = format_text("%s", *path == '/' ? "" : start_path);
    char* names = format_text("%s", path);
    for (char *rest = names, *name; directory >= 0 && (name = strsep(&rest, "/")) != NULL; ) {
        if (*name != '\0') {
            char* next_path = format_text("%s/%s", reached, name);
            int next = step(way, directory, reached, name, next_path);
            close(directory);
            free(reached);
            directory = next;
            reached = next_path;
        }
    }
    free(reached);
    free(names);
    return directory;
}

int way_open_directory(uid_t image_owner, const char* path, bool create) {
    return follow(&(Way) { image_owner, create, MAXSYMLINKS }, AT_FDCWD, ".", path);
}
