/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "util/cleanup.h"
#include "util/error.h"
#include "vm/vm_socket.h"

static int open_socket(const char* path, __typeof__(connect)* attach) {
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    if (snprintf(address.sun_path, sizeof(address.sun_path), "%s", path) >= (int) sizeof(address.sun_path)) {
        errno = ENAMETOOLONG;
        return -1;
    }
    SCOPED_FD fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || attach(fd, (struct sockaddr*) &address, sizeof(address)) != 0) {
        return -1;
    }
    return take_descriptor(&fd);
}

int vm_socket_connect(const char* path, Error* error) {
    int fd = open_socket(path, connect);
    if (fd < 0) {
        fail_system(error, "cannot connect to %s", path);
        return -1;
    }
    return fd;
}

int vm_socket_listen(const char* path, Error* error) {
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISSOCK(status.st_mode)) {
        int probe = open_socket(path, connect);
        if (probe < 0 && errno == ECONNREFUSED) {
            unlink(path);
        }
        close(probe);
    }
    mode_t usual = umask(0177);
    int fd = open_socket(path, bind);
    umask(usual);
    if (fd < 0 || listen(fd, SOMAXCONN) != 0) {
        fail_system(error, "cannot listen on %s", path);
        return -1;
    }
    return fd;
}
