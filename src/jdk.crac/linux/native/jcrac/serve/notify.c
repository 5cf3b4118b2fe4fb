/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "serve/notify.h"

#define SOCKET_VARIABLE "NOTIFY_SOCKET"

static struct sockaddr_un address = { .sun_family = AF_UNIX };
static size_t name_length;

void notify_begin(void) {
    const char* name = getenv(SOCKET_VARIABLE);
    if (name != NULL && strlen(name) < sizeof(address.sun_path)) {
        name_length = strlen(name);
        memcpy(address.sun_path, name, name_length);
        if (*name == '@') {
            address.sun_path[0] = '\0';
        }
    }
    unsetenv(SOCKET_VARIABLE);
}

void notify(const char* state) {
    if (name_length > 0) {
        int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
        sendto(fd, state, strlen(state), MSG_NOSIGNAL, (struct sockaddr*) &address,
               (socklen_t) (offsetof(struct sockaddr_un, sun_path) + name_length));
        close(fd);
    }
}
