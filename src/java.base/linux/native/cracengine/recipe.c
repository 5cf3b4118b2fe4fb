/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "problem.h"
#include "recipe.h"
#include "socket_recipe.h"

#define DELETED " (deleted)"

static bool is_socket(int fd) {
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode);
}

char* recipe_to_reopen(int fd) {
    if (is_socket(fd)) {
        return socket_recipe(fd);
    }
    char path[PATH_MAX] = "";
    struct stat status;
    ssize_t length = readlink(format_text("/proc/self/fd/%d", fd), path, sizeof(path) - 1);
    if (length < 0 || fstat(fd, &status) != 0) {
        system_problem("cannot examine descriptor %d", fd);
        return NULL;
    }
    /* A log file may have been rotated away. */
    if (status.st_nlink == 0 && (size_t) length > strlen(DELETED)) {
        path[(size_t) length - strlen(DELETED)] = '\0';
    }
    return format_text("file %o %o %" PRId64 " %s", (unsigned) fcntl(fd, F_GETFL), status.st_mode & 0777,
                       (int64_t) lseek(fd, 0, SEEK_CUR), path);
}

char* recipe_to_detach(int fd) {
    return format_text("%s", is_socket(fd) ? "closed-socket" : "null");
}

static int open_file(const char* recipe, bool* failed) {
    unsigned flags, mode;
    int64_t offset;
    int path = 0;
    if (sscanf(recipe, "%o %o %" SCNd64 " %n", &flags, &mode, &offset, &path) != 3) {
        return -1;
    }
    int fd = open(recipe + path, (int) flags | O_NOCTTY | (flags & O_APPEND ? O_CREAT : 0), mode);
    if (fd >= 0) {
        if (offset > 0 && !(flags & O_APPEND)) {
            lseek(fd, offset, SEEK_SET);
        }
        return fd;
    }
    *failed = !system_problem("%s", recipe + path);
    return open("/dev/null", O_PATH);
}

static int open_closed_socket(void) {
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) != 0) {
        return -1;
    }
    close(pair[1]);
    return pair[0];
}

int recipe_open(const char* recipe, bool* failed) {
    int fd = -1;
    *failed = false;
    if (strcmp(recipe, "null") == 0) {
        fd = open("/dev/null", O_RDWR);
    } else if (strcmp(recipe, "closed-socket") == 0) {
        fd = open_closed_socket();
    } else if (strncmp(recipe, "file ", 5) == 0) {
        fd = open_file(recipe + 5, failed);
    } else if (strncmp(recipe, "socket ", 7) == 0) {
        fd = socket_recipe_open(recipe + 7);
        *failed = fd < 0;
        /* An epoll set that watches it needs something to watch. */
        fd = *failed ? open_closed_socket() : fd;
    }
    if (fd < 0) {
        system_problem("cannot open '%s'", recipe);
    }
    return fd;
}
