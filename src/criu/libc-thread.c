/* SPDX-License-Identifier: GPL-2.0-only */

#include <elf.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#ifdef __x86_64__
#include <asm/prctl.h>
#endif

#include <compel/ptrace.h>

#include "types.h"
#include "libc-thread.h"
#include "linux/rseq.h"
#include "log.h"

/* The size of the first struct rseq, and the least that a library registers. */
#define RSEQ_LEAST_SIZE 32u

static long rseq_offset;
static unsigned int rseq_size;

int libc_rseq_option(const char *arg)
{
	char rest;

	return sscanf(arg, "%ld:%u%c", &rseq_offset, &rseq_size, &rest) == 2 ? 0 : -1;
}

static int get_thread_pointer(pid_t tid, unsigned long *pointer)
{
#if defined(__x86_64__)
	return ptrace(PTRACE_ARCH_PRCTL, tid, pointer, ARCH_GET_FS);
#elif defined(__aarch64__)
	return ptrace(PTRACE_GETREGSET, tid, NT_ARM_TLS, &(struct iovec){ pointer, sizeof(*pointer) });
#else
	errno = ENOTSUP;
	return -1;
#endif
}

/* Reads the 32 bits at @offset from the thread pointer, and says where that is. */
static int peek(pid_t tid, long offset, int *value, unsigned long *address)
{
	union {
		long word;
		int first;
	} content;

	if (get_thread_pointer(tid, address)) {
		pr_perror("Can't get the thread pointer of %d", tid);
		return -1;
	}

	*address += offset;
	if (ptrace_peek_area(tid, &content, (void *)*address, sizeof(content)))
		return -1;

	*value = content.first;
	return 0;
}

int libc_get_rseq(pid_t tid, struct __ptrace_rseq_configuration *conf)
{
	*conf = (struct __ptrace_rseq_configuration){};
#ifdef RSEQ_SIG
	if (rseq_size) {
		unsigned long address;
		int cpu;

		if (peek(tid, rseq_offset + offsetof(struct criu_rseq, cpu_id), &cpu, &address))
			return -1;

		/* Only the kernel stores a CPU's number there. */
		if (cpu >= 0) {
			conf->rseq_abi_pointer = address - offsetof(struct criu_rseq, cpu_id);
			conf->rseq_abi_size = max(rseq_size, RSEQ_LEAST_SIZE);
			conf->signature = RSEQ_SIG;
		}
	}
#endif
	return 0;
}
