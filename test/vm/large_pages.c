/* SPDX-License-Identifier: GPL-2.0-only */

/* Preloaded, it shows a program the pages of 64 KiB that an arm64 kernel can have, and their rule for userfaultfd. */

#include <errno.h>
#include <linux/userfaultfd.h>
#include <stdarg.h>
#include <stdbool.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGE (64 << 10)

int getpagesize(void) {
    return PAGE;
}

static bool has_whole_pages(unsigned long request, const void* argument) {
    if (request == UFFDIO_COPY) {
        const struct uffdio_copy* copy = argument;
        return (copy->dst | copy->len) % PAGE == 0;
    } else if (request == UFFDIO_ZEROPAGE || request == UFFDIO_WAKE) {
        const struct uffdio_range* range = argument;
        return (range->start | range->len) % PAGE == 0;
    }
    return true;
}

int ioctl(int fd, unsigned long request, ...) {
    va_list arguments;
    va_start(arguments, request);
    void* argument = va_arg(arguments, void*);
    va_end(arguments);
    if (!has_whole_pages(request, argument)) {
        errno = EINVAL;
        return -1;
    }
    return (int) syscall(SYS_ioctl, fd, request, argument);
}
