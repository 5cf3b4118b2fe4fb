/* SPDX-License-Identifier: GPL-2.0-only */

/*
 * Return addresses on the restored stacks are signed with the keys of the dump,
 * or not at all. Threads inherit the keys, so they are set before the restorer runs.
 */

#include <sched.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "types.h"
#include "cr_options.h"
#include "log.h"
#include "pstree.h"
#include "rst_info.h"
#include "asm/restore.h"

#ifndef PR_PAC_SET_ENABLED_KEYS
#define PR_PAC_SET_ENABLED_KEYS 60
#endif

/* The two for instructions and the two for data. */
#define ADDRESS_KEYS 0xf

/* Such a function can return although the keys have changed since it was called. */
#define unsigned_return noinline __attribute__((target("branch-protection=none")))

static int set_keys_of_parent(void *item)
{
	pid_t pid = getppid();
	int status;

	if (ptrace(PTRACE_SEIZE, pid, NULL, NULL) || ptrace(PTRACE_INTERRUPT, pid, NULL, NULL) ||
	    waitpid(pid, &status, __WALL) != pid) {
		pr_perror("Pointer authentication keys can only be restored with ptrace");
		return 1;
	}
	return arch_ptrace_restore(pid, item) || ptrace(PTRACE_DETACH, pid, NULL, NULL);
}

/* Only a tracer can set keys. Meanwhile this process is in clone() or syscall(), which sign nothing. */
static unsigned_return int set_own_keys(struct pstree_item *item)
{
	static char stack[64 << 10] __aligned(16);
	int status = -1;
	pid_t helper;

	/* That fails without Yama, where it is not needed. */
	syscall(__NR_prctl, PR_SET_PTRACER, getpid(), 0, 0, 0);
	helper = clone(set_keys_of_parent, stack + sizeof(stack), CLONE_VM | CLONE_FILES, item);
	if (helper < 0 || syscall(__NR_wait4, helper, &status, __WALL, NULL) != helper)
		pr_perror("Can't run a helper that sets the pointer authentication keys");
	syscall(__NR_prctl, PR_SET_PTRACER, 0, 0, 0, 0);
	return status ? -1 : 0;
}

unsigned_return int arch_prepare_restorer(struct pstree_item *item, void *blob, size_t len)
{
	__builtin___clear_cache(blob, blob + len);

	if (rsti(item)->arch_info.has_paca || rsti(item)->arch_info.has_pacg)
		return opts.new_pids ? set_own_keys(item) : 0;

	if ((getauxval(AT_HWCAP) & HWCAP_PACA) && syscall(__NR_prctl, PR_PAC_SET_ENABLED_KEYS, ADDRESS_KEYS, 0, 0, 0)) {
		pr_perror("The image is from a CPU without pointer authentication, and turning that off needs Linux 5.13");
		return -1;
	}
	return 0;
}
