/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_DESCRIPTOR_PASSING_H
#define CRAC_DESCRIPTOR_PASSING_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* Like send and recv on a Unix socket, with one descriptor. It is -1 if none has come. */
bool send_with_descriptor(int socket, const void* bytes, size_t length, int fd);
ssize_t receive_with_descriptor(int socket, void* bytes, size_t length, int* fd);

#endif
