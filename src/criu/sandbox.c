/* SPDX-License-Identifier: GPL-2.0-only */

#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cr_options.h"
#include "kcmp.h"
#include "log.h"
#include "sandbox.h"
#include "util.h"
#include "xmalloc.h"

#ifndef F_DUPFD_QUERY
#define F_DUPFD_QUERY 1027
#endif

static int nr_seccomp_filters(pid_t tid)
{
	cleanup_file FILE *status = fopen_proc(tid, "status");
	char line[256];
	int nr = -1;

	while (status && fgets(line, sizeof(line), status) && sscanf(line, "Seccomp_filters: %d", &nr) != 1)
		;

	return nr;
}

bool sandbox_is_shared(pid_t tid)
{
	/* Filters can only be added, and criu is expected to run in the task's own container. */
	return opts.new_pids && nr_seccomp_filters(tid) > 0 && nr_seccomp_filters(tid) == nr_seccomp_filters(getpid());
}

bool sandbox_denies_kcmp(void)
{
	return opts.new_pids && syscall(SYS_kcmp, getpid(), getpid(), KCMP_VM, 0, 0) < 0;
}

static bool same_open_file(int a, int b)
{
	int same = fcntl(a, F_DUPFD_QUERY, b), flags;

	if (same >= 0)
		return same;

	/* Before Linux 6.10: see whether they share their flags. The task is frozen. */
	flags = fcntl(a, F_GETFL);
	if (flags != fcntl(b, F_GETFL) || fcntl(a, F_SETFL, flags ^ O_NONBLOCK))
		return false;
	same = fcntl(b, F_GETFL) != flags;
	fcntl(a, F_SETFL, flags);
	return same;
}

unsigned int sandbox_file_id(int lfd, unsigned int genid, unsigned int new_id)
{
	struct seen_file {
		int fd;
		unsigned int genid, id;
	};
	static struct seen_file *seen;
	static size_t nr_seen;
	int fd;

	for (size_t i = 0; i < nr_seen; i++)
		if (seen[i].genid == genid && same_open_file(seen[i].fd, lfd))
			return seen[i].id;

	fd = dup(lfd);
	if (fd < 0) {
		pr_perror("Can't keep a descriptor to compare with");
		return 0;
	}
	if (xrealloc_safe(&seen, (nr_seen + 1) * sizeof(*seen)))
		return 0;

	seen[nr_seen++] = (struct seen_file){ fd, genid, new_id };
	return new_id;
}

ssize_t sandbox_vmsplice(int pipe, const struct iovec *iov, size_t nr)
{
	ssize_t ret = vmsplice(pipe, iov, nr, SPLICE_F_GIFT | SPLICE_F_NONBLOCK);

	return ret < 0 && (errno == EPERM || errno == ENOSYS) ? writev(pipe, iov, nr) : ret;
}
