/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "pages/fault_server.h"
#include "restorer/extents.h"
#include "restorer/lazy_pages.h"
#include "util/cleanup.h"
#include "util/descriptor_passing.h"
#include "util/error.h"
#include "util/file_io.h"

static int open_userfaultfd(void) {
    SCOPED_FD fd = (int) syscall(SYS_userfaultfd, O_NONBLOCK);
    if (fd < 0) {
        fd = (int) syscall(SYS_userfaultfd, O_NONBLOCK | UFFD_USER_MODE_ONLY);
    }
    if (fd < 0 || ioctl(fd, UFFDIO_API, &(struct uffdio_api){ .api = UFFD_API }) != 0) {
        return -1;
    }
    return take_descriptor(&fd);
}

bool lazy_pages_hand_over(int socket, const Extents* extents, Error* error) {
    SCOPED_FD faults = open_userfaultfd();
    if (faults < 0) {
        return fail_system(error, "cannot open a userfaultfd");
    }
    /* A server that has given up has left its reason, so a failure to send says nothing. */
    send_with_descriptor(socket, "", 1, faults);
    for (const ImageExtent* extent = extents->all; extent < extents->all + extents->count; extent++) {
        Region region = { extent->address, extent->length, extent->offset, PAGE_BYTES };
        if (extent->kind == EXTENT_LAZY) {
            send(socket, &region, sizeof(region), MSG_NOSIGNAL);
        }
    }
    shutdown(socket, SHUT_WR);
    char answer[512] = "";
    if (read(socket, answer, sizeof(answer) - 1) <= 0) {
        return fail(error, "its page server has died");
    }
    if (*answer != '\0') {
        return fail(error, "%s", answer);
    }
    if (dup2(faults, socket) < 0) {
        return fail_system(error, "cannot keep the userfaultfd");
    }
    return true;
}
