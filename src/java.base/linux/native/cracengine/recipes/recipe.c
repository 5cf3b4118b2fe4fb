/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recipes/recipe.h"
#include "recipes/socket_recipe.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"

/* How long a copy that is removing one file may take. */
#define LEASE_PATIENCE_MS 1000

static bool is_socket(int fd) {
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode);
}

char* recipe_to_reopen(int fd, const char* path, bool at_end, Error* error) {
    struct stat status;
    if (fstat(fd, &status) != 0) {
        fail_system(error, "cannot examine descriptor %d", fd);
        return NULL;
    }
    if (S_ISSOCK(status.st_mode)) {
        return socket_recipe(fd, error);
    }
    if (strcmp(path, "anon_inode:inotify") == 0) {
        return copy_text("inotify");
    }
    unsigned flags = (unsigned) fcntl(fd, F_GETFL) | (at_end ? O_APPEND : 0);
    return format_text("file %o %o %" PRId64 " %s", flags, status.st_mode & 0777, (int64_t) lseek(fd, 0, SEEK_CUR),
                       path);
}

char* recipe_for_deleted(int fd, size_t index) {
    return format_text("deleted %o %" PRId64 " %zu", (unsigned) fcntl(fd, F_GETFL), (int64_t) lseek(fd, 0, SEEK_CUR),
                       index);
}

char* recipe_for_lease(bool is_own, int64_t family, const char* directory) {
    return format_text("%s %" PRId64 " %s", is_own ? RECIPE_OWN_LEASE : "lease", family, directory);
}

const char* recipe_lease_directory(const char* recipe) {
    return strncmp(recipe, "lease ", 6) == 0 ? strchr(recipe, '/') : NULL;
}

char* recipe_to_detach(int fd) {
    return copy_text(is_socket(fd) ? RECIPE_CLOSED : "null");
}

/* Opening a named pipe would wait for its other end. */
static int open_at_once(const char* path, int flags, unsigned mode) {
    struct stat status;
    SCOPED_FD both_ends = stat(path, &status) == 0 && S_ISFIFO(status.st_mode) ? open(path, O_RDWR) : -1;
    return open(path, flags, mode);
}

static int open_file(const char* recipe, bool* failed, Error* error) {
    unsigned flags, mode;
    int64_t offset;
    int path = 0;
    if (sscanf(recipe, "%o %o %" SCNd64 " %n", &flags, &mode, &offset, &path) != 3) {
        return -1;
    }
    int fd = open_at_once(recipe + path, (int) flags | O_NOCTTY | (flags & O_APPEND ? O_CREAT : 0), mode);
    if (fd >= 0) {
        if (flags & O_APPEND) {
            lseek(fd, 0, SEEK_END);
        } else if (offset > 0) {
            lseek(fd, offset, SEEK_SET);
        }
        return fd;
    }
    fail_system(error, "cannot open %s", recipe + path);
    *failed = true;
    return open("/dev/null", O_PATH);
}

static int open_deleted(const char* recipe, const int* carried, size_t carried_count) {
    unsigned flags;
    int64_t offset;
    size_t index;
    if (sscanf(recipe, "%o %" SCNd64 " %zu", &flags, &offset, &index) != 3 || index >= carried_count) {
        return -1;
    }
    int fd = open(format_text("/proc/self/fd/%d", carried[index]), (int) flags & ~(O_NOFOLLOW | O_TMPFILE));
    lseek(fd, offset, SEEK_SET);
    return fd;
}

/*
 * Each member of a family locks one byte of the directory. One that removes a
 * file locks the next byte, and then makes sure that it is the only member.
 */
static int open_lease(const char* family, const char* directory) {
    int fd = open(directory, O_RDONLY | O_DIRECTORY);
    off_t member = atoll(family);
    fcntl(fd, F_OFD_SETLK, &(struct flock){ .l_type = F_RDLCK, .l_start = member, .l_len = 1 });
    for (int waited = 0; waited < LEASE_PATIENCE_MS; waited++) {
        struct flock removal = { .l_type = F_WRLCK, .l_start = member + 1, .l_len = 1 };
        if (fcntl(fd, F_OFD_GETLK, &removal) != 0 || removal.l_type == F_UNLCK) {
            break;
        }
        usleep(1000);
    }
    return fd >= 0 ? fd : open("/dev/null", O_PATH);
}

/* As with TCP, a peer that leaves data unread resets the connection. */
static int open_closed_socket(bool reset) {
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) != 0 || (reset && write(pair[0], "", 1) != 1)) {
        return -1;
    }
    close(pair[1]);
    return pair[0];
}

/* Its thread waits in accept, instead of failing there again and again. */
static int open_idle_listener(void) {
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    struct sockaddr_in loopback = { .sin_family = AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
    if (bind(fd, (struct sockaddr*) &loopback, sizeof(loopback)) == 0 && listen(fd, 1) == 0) {
        return fd;
    }
    close(fd);
    return open_closed_socket(false);
}

static bool skip(const char** recipe, const char* prefix) {
    bool found = strncmp(*recipe, prefix, strlen(prefix)) == 0;
    *recipe += found ? strlen(prefix) : 0;
    return found;
}

bool recipe_is_file(const char* recipe) {
    return skip(&recipe, "file ");
}

bool recipe_is_socket(const char* recipe) {
    return skip(&recipe, RECIPE_ROAM) || skip(&recipe, RECIPE_OPTIONAL) || skip(&recipe, "socket ");
}

bool recipe_is_optional(const char* recipe) {
    return skip(&recipe, RECIPE_OPTIONAL);
}

int recipe_open(const char* recipe, const Ingredients* ingredients, bool* failed, Error* error) {
    int fd = -1;
    const char* rest = recipe;
    bool roams = skip(&rest, RECIPE_ROAM), optional = skip(&rest, RECIPE_OPTIONAL);
    *failed = false;
    if (strcmp(recipe, "null") == 0) {
        fd = open("/dev/null", O_RDWR);
    } else if (strcmp(recipe, RECIPE_CLOSED) == 0 || strcmp(recipe, RECIPE_RESET) == 0) {
        fd = open_closed_socket(strcmp(recipe, RECIPE_RESET) == 0);
    } else if (strcmp(recipe, "inotify") == 0) {
        fd = inotify_init1(IN_NONBLOCK);
    } else if (skip(&rest, "file ")) {
        fd = open_file(rest, failed, error);
    } else if (skip(&rest, "deleted ")) {
        fd = open_deleted(rest, ingredients->carried, ingredients->carried_count);
    } else if (recipe_lease_directory(recipe) != NULL) {
        fd = open_lease(recipe + 6, recipe_lease_directory(recipe));
    } else if (skip(&rest, "socket ")) {
        fd = socket_recipe_open(rest, ingredients->listeners, roams, !ingredients->is_trial, error);
        *failed = fd < 0;
        /* An epoll set that watches it needs something to watch. */
        if (*failed) {
            fd = optional ? open_idle_listener() : open_closed_socket(false);
        }
    }
    if (fd < 0) {
        fail_system(error, "cannot open '%s'", recipe);
    }
    return fd;
}
