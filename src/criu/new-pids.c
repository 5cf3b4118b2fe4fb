/* SPDX-License-Identifier: GPL-2.0-only */

#include "types.h"
#include "cr_options.h"
#include "log.h"
#include "new-pids.h"
#include "proc_parse.h"

int new_pids_check_options(void)
{
	const char *conflict = NULL;

	if (!opts.new_pids)
		return 0;

	if (opts.mode != CR_DUMP)
		conflict = "this command";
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
