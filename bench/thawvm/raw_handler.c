/* SPDX-License-Identifier: GPL-2.0-only */

/* The baseline: answers each fault of one machine with a page from a mapping of the raw file. The arguments are that
 * file and a socket. */

#include <err.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define PAGE 4096

int main(int argc, char** argv) {
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    if (argc != 3) {
        errx(2, "two arguments are needed");
    }
    snprintf(address.sun_path, sizeof(address.sun_path), "%s", argv[2]);
    int file = open(argv[1], O_RDONLY), listener = socket(AF_UNIX, SOCK_STREAM, 0), faults;
    char* memory = mmap(NULL, (size_t) lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0);
    if (memory == MAP_FAILED || bind(listener, (struct sockaddr*) &address, sizeof(address)) != 0
        || listen(listener, 1) != 0) {
        err(1, "cannot start");
    }
    fprintf(stderr, "listening on %s\n", argv[2]);

    /* jcrac vm bench has one region, and names its address first. */
    char text[512] = "", control[CMSG_SPACE(sizeof(int))];
    struct msghdr message = { .msg_iov = &(struct iovec){ text, sizeof(text) - 1 },
                              .msg_iovlen = 1,
                              .msg_control = control,
                              .msg_controllen = sizeof(control) };
    int connection = accept(listener, NULL, NULL);
    size_t base;
    if (recvmsg(connection, &message, 0) <= 0 || sscanf(text, "[{\"base_host_virt_addr\":%zu", &base) != 1) {
        errx(1, "no handshake");
    }
    memcpy(&faults, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof(faults));
    struct pollfd events[] = { { faults, POLLIN, 0 }, { connection, POLLIN, 0 } };
    for (struct uffd_msg fault; poll(events, 2, -1) > 0 && events[1].revents == 0;) {
        if (read(faults, &fault, sizeof(fault)) == sizeof(fault)) {
            size_t page = fault.arg.pagefault.address / PAGE * PAGE;
            ioctl(faults, UFFDIO_COPY,
                  &(struct uffdio_copy){ .dst = page, .src = (size_t) memory + (page - base), .len = PAGE });
        }
    }
    return 0;
}
