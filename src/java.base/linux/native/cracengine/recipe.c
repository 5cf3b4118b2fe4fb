/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cracimage.h"
#include "recipe.h"
#include "socket_recipe.h"

/* How long a copy that is removing one file may take. */
#define LEASE_PATIENCE_MS 1000

static bool is_socket(int fd) {
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode);
}

char* recipe_to_reopen(int fd, const char* path, bool at_end) {
    struct stat status;
    if (fstat(fd, &status) != 0) {
        system_problem("cannot examine descriptor %d", fd);
        return NULL;
    }
    return S_ISSOCK(status.st_mode) ? socket_recipe(fd)
        : format_text("file %o %o %" PRId64 " %s", (unsigned) fcntl(fd, F_GETFL) | (at_end ? O_APPEND : 0),
                      status.st_mode & 0777, (int64_t) lseek(fd, 0, SEEK_CUR), path);
}

char* recipe_for_deleted(int fd, size_t index) {
    return format_text("deleted %o %" PRId64 " %zu", (unsigned) fcntl(fd, F_GETFL), (int64_t) lseek(fd, 0, SEEK_CUR), index);
}

char* recipe_for_lease(const char* family, const char* directory) {
    return format_text("lease %s %s", family, directory);
}

const char* recipe_lease_directory(const char* recipe) {
    return strncmp(recipe, "lease ", 6) == 0 ? strchr(recipe, '/') : NULL;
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
        if (flags & O_APPEND) {
            lseek(fd, 0, SEEK_END);
        } else if (offset > 0) {
            lseek(fd, offset, SEEK_SET);
        }
        return fd;
    }
    *failed = !system_problem("%s", recipe + path);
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
    fcntl(fd, F_OFD_SETLK, &(struct flock) { .l_type = F_RDLCK, .l_start = member, .l_len = 1 });
    for (int waited = 0; waited < LEASE_PATIENCE_MS; waited++) {
        struct flock removal = { .l_type = F_WRLCK, .l_start = member + 1, .l_len = 1 };
        if (fcntl(fd, F_OFD_GETLK, &removal) != 0 || removal.l_type == F_UNLCK) {
            break;
        }
        usleep(1000);
    }
    return fd >= 0 ? fd : open("/dev/null", O_PATH);
}

static int open_closed_socket(void) {
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) != 0) {
        return -1;
    }
    close(pair[1]);
    return pair[0];
}

int recipe_open(const char* recipe, const int* carried, size_t carried_count, bool* failed) {
    int fd = -1;
    *failed = false;
    if (strcmp(recipe, "null") == 0) {
        fd = open("/dev/null", O_RDWR);
    } else if (strcmp(recipe, "closed-socket") == 0) {
        fd = open_closed_socket();
    } else if (strncmp(recipe, "file ", 5) == 0) {
        fd = open_file(recipe + 5, failed);
    } else if (strncmp(recipe, "deleted ", 8) == 0) {
        fd = open_deleted(recipe + 8, carried, carried_count);
    } else if (recipe_lease_directory(recipe) != NULL) {
        fd = open_lease(recipe + 6, recipe_lease_directory(recipe));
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
