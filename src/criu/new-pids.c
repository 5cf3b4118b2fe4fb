/* SPDX-License-Identifier: GPL-2.0-only */

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include "types.h"
#include "cr_options.h"
#include "kerndat.h"
#include "log.h"
#include "memfd.h"
#include "new-pids.h"
#include "proc_parse.h"
#include "string.h"
#include "util.h"

int new_pids_check_options(void)
{
	const char *conflict = NULL;

	if (!opts.new_pids) {
		if (!opts.on_failure && !opts.map_server)
			return 0;
		pr_err("%s only makes sense with --new-pids\n", opts.on_failure ? "--on-failure" : "--map-server");
		return -1;
	}

	if (opts.mode != CR_DUMP && opts.mode != CR_RESTORE)
		conflict = "this command";
	else if (opts.restore_detach || opts.exec_cmd || opts.pidfile)
		conflict = "--restore-detached, --exec-cmd or --pidfile: criu itself becomes the process";
	else if (opts.tcp_established_ok)
		conflict = "--tcp-established, which needs privileges";
	else if (opts.lazy_pages)
		conflict = "--lazy-pages";

	if (conflict) {
		pr_err("--new-pids cannot be used with %s\n", conflict);
		return -1;
	}

	opts.unprivileged = true;
	opts.manage_cgroups = CG_MODE_IGNORE;
	return 0;
}

bool is_own_ancestor(pid_t pid)
{
	struct proc_pid_stat stat = { .ppid = getpid() };

	while (stat.ppid != pid)
		if (stat.ppid <= 1 || parse_pid_stat(stat.ppid, &stat))
			return false;

	return true;
}

int new_pids_check_child(pid_t pid)
{
	struct proc_pid_stat stat;

	if (parse_pid_stat(pid, &stat))
		return -1;
	if (stat.state == 'Z')
		return 0;

	pr_err("The child process %d (%s) is running, and a process tree cannot be dumped without its pids\n", pid,
	       stat.comm);
	return -1;
}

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

int new_pids_catch_failure(void)
{
	if (!opts.on_failure || opts.mode != CR_RESTORE)
		return 0;

	sigprocmask(SIG_SETMASK, NULL, &caller_sigmask);
	/* A restore that succeeds never exits. */
	restoring_pid = getpid();
	return log_keep_err() || atexit(exec_on_failure);
}

int new_pids_hand_over_failure(struct on_failure *of)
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

unsigned long restorer_area_floor(void)
{
	unsigned long random = 0;

	if (opts.new_pids && getrandom(&random, sizeof(random), GRND_NONBLOCK) < 0)
		pr_pwarn("Can't choose a random place for the restorer");

	return kdat.mmap_min_addr + round_down(random % (kdat.task_size / 4), PAGE_SIZE);
}

void *mmap_restorer_area(void *addr, size_t len, int prot, int flags)
{
	void *mem = MAP_FAILED;
	int fd;

	if (!opts.new_pids)
		return mmap(addr, len, prot, flags | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	fd = memfd_create(RESTORER_MEMFD, 0);
	if (fd < 0)
		return MAP_FAILED;
	if (!ftruncate(fd, len))
		mem = mmap(addr, len, prot, flags | MAP_SHARED, fd, 0);
	close(fd);
	return mem;
}
