/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_VM_SOCKET_H
#define JCRAC_VM_SOCKET_H

#include "util/error.h"

/* Both return a descriptor of the Unix socket at a path, or -1. */
int vm_socket_connect(const char* path, Error* error);

/* Only this user may connect. It replaces a socket on which nobody listens, and nothing else. */
int vm_socket_listen(const char* path, Error* error);

#endif
