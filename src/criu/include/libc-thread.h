/* SPDX-License-Identifier: GPL-2.0-only */

#ifndef __CR_LIBC_THREAD_H__
#define __CR_LIBC_THREAD_H__

#include <sys/types.h>

/*
 * What a C library keeps for each thread, at a fixed distance from the thread
 * pointer. Only the caller knows the library, so it gives those distances.
 */

struct __ptrace_rseq_configuration;

/* Parses the argument of --libc-rseq. */
extern int libc_rseq_option(const char *arg);

/* Stands in for PTRACE_GET_RSEQ_CONFIGURATION, with what --libc-rseq says. */
extern int libc_get_rseq(pid_t tid, struct __ptrace_rseq_configuration *conf);

#endif /* __CR_LIBC_THREAD_H__ */
