/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <string.h>
#include <sys/socket.h>

#include "util/descriptor_passing.h"

typedef union {
    struct cmsghdr head;
    char room[CMSG_SPACE(sizeof(int))];
} Control;

bool send_with_descriptor(int socket, const void* bytes, size_t length, int fd) {
    Control control = { .head = {
                            .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS } };
    struct msghdr message = { .msg_iov = &(struct iovec){ (void*) bytes, length },
                              .msg_iovlen = 1,
                              .msg_control = &control,
                              .msg_controllen = sizeof(control) };
    memcpy(CMSG_DATA(&control.head), &fd, sizeof(fd));
    return sendmsg(socket, &message, MSG_NOSIGNAL) == (ssize_t) length;
}

ssize_t receive_with_descriptor(int socket, void* bytes, size_t length, int* fd) {
    Control control;
    /* With no room for the padding, the kernel drops any further descriptor. */
    struct msghdr message = { .msg_iov = &(struct iovec){ bytes, length },
                              .msg_iovlen = 1,
                              .msg_control = &control,
                              .msg_controllen = CMSG_LEN(sizeof(int)) };
    ssize_t count = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);
    *fd = -1;
    if (count > 0 && CMSG_FIRSTHDR(&message) != NULL) {
        memcpy(fd, CMSG_DATA(&control.head), sizeof(*fd));
    }
    return count;
}
