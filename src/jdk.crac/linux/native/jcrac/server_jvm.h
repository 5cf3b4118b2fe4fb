/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_SERVER_JVM_H
#define JCRAC_SERVER_JVM_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* The JVM among this process's descendants that listens on a port, or else the only one. It must be of this JDK. */
pid_t server_jvm_find(int port);

/* Whether a process is a JVM of this JDK, or of a runtime that jlink has made of it. */
bool server_jvm_is_ours(pid_t pid);

/* A remark on the ports that the descendants listen on, or an empty string. */
char* server_jvm_describe_ports(void);

/* Starts out zeroed. */
typedef struct {
    struct { pid_t thread; uint64_t ticks; }* threads;
    size_t count;
} CompilerClock;

/* The milliseconds that its compiler threads have computed for since the last call. */
int64_t server_jvm_compiled(pid_t jvm, CompilerClock* clock);

#endif
