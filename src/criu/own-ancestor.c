/* SPDX-License-Identifier: GPL-2.0-only */

#include <unistd.h>

#include "types.h"
#include "own-ancestor.h"
#include "proc_parse.h"

bool is_own_ancestor(pid_t pid)
{
	struct proc_pid_stat stat = { .ppid = getpid() };

	while (stat.ppid != pid)
		if (stat.ppid <= 1 || parse_pid_stat(stat.ppid, &stat))
			return false;

	return true;
}
