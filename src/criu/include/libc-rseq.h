/* SPDX-License-Identifier: GPL-2.0-only */

#ifndef __CR_LIBC_RSEQ_H__
#define __CR_LIBC_RSEQ_H__

/*
 * Stands in for <sys/rseq.h>. A criu that is built on an older glibc may run on
 * 2.35 or later, which registers an area for each thread.
 */

#include <stddef.h>

#if defined(__x86_64__)
#define RSEQ_SIG 0x53053053
#elif defined(__aarch64__)
#define RSEQ_SIG 0xd428bc00
#endif

#ifdef RSEQ_SIG
#include "asm/thread_pointer.h"

extern const ptrdiff_t __rseq_offset __attribute__((weak));
extern const unsigned int __rseq_size __attribute__((weak));

#define __rseq_offset (&__rseq_offset ? __rseq_offset : 0)
#define __rseq_size   (&__rseq_size ? __rseq_size : 0)
#endif

#endif /* __CR_LIBC_RSEQ_H__ */
