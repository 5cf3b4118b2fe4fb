/* SPDX-License-Identifier: GPL-2.0-only */

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "types.h"
#include "cr_options.h"
#include "log.h"
#include "memfd.h"
#include "on-failure.h"
#include "string.h"
#include "util.h"

static pid_t restoring_pid;
static sigset_t caller_sigmask;

static void exec_on_failure(void)
{
	if (getpid() != restoring_pid)
		return;

	sigprocmask(SIG_SETMASK, &caller_sigmask, NULL);
	execl(opts.on_failure, opts.on_failure, ON_FAILURE_ACTION, log_first_err() ?: "", opts.on_failure_arg, NULL);
	pr_perror("Can't run %s", opts.on_failure);
}

int on_failure_catch(void)
{
	if (opts.on_failure && !opts.new_pids) {
		pr_err("--on-failure only makes sense with --new-pids\n");
		return -1;
	}

	if (!opts.on_failure || opts.mode != CR_RESTORE)
		return 0;

	sigprocmask(SIG_SETMASK, NULL, &caller_sigmask);
	/* A restore that succeeds never exits. */
	restoring_pid = getpid();
	return log_keep_err() || atexit(exec_on_failure);
}

int on_failure_hand_over(struct on_failure *of)
{
	int log;

	if (!opts.on_failure)
		return 0;

	if (__strlcpy(of->program, opts.on_failure, sizeof(of->program)) >= sizeof(of->program) ||
	    __strlcpy(of->arg, opts.on_failure_arg ?: "", sizeof(of->arg)) >= sizeof(of->arg)) {
		pr_err("--on-failure or --on-failure-arg is too long\n");
		return -1;
	}

	/* A log with more than errors has a reader already. */
	log = log_get_loglevel() <= LOG_ERROR ? memfd_create("errors", 0) : -1;
	of->has_log = log >= 0 && dup2(log, log_get_fd()) >= 0;
	close_safe(&log);
	return 0;
}
