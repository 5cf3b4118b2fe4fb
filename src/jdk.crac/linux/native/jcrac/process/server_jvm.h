/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_SERVER_JVM_H
#define JCRAC_SERVER_JVM_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "util/error.h"

/* The JVM among this process's descendants that listens on a port, or else the only one. It must be of this JDK. */
pid_t server_jvm_find(int port, Error* error);

/* The JDK of a process, or NULL if it is no JVM. */
char* server_jvm_home(pid_t pid);

/* Whether a process is a JVM of this JDK, or of a runtime that jlink has made of it. */
bool server_jvm_is_ours(pid_t pid);

/* A remark on the ports that the descendants listen on, or an empty string. */
char* server_jvm_describe_ports(void);

#endif
