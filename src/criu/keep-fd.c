/* SPDX-License-Identifier: GPL-2.0-only */

#include <unistd.h>

#include "files.h"
#include "keep-fd.h"
#include "log.h"
#include "util.h"
#include "xmalloc.h"

static int *kept;
static int nr_kept;

int keep_fd_add(const char *number)
{
	int fd;

	if (xatoi(number, &fd) || fd < 0) {
		pr_err("--keep-fd takes a descriptor's number, not '%s'\n", number);
		return -1;
	}

	if (xrealloc_safe(&kept, (nr_kept + 1) * sizeof(*kept)))
		return -1;
	kept[nr_kept++] = fd;

	/* Service descriptors are placed above this. */
	inh_fd_max = max(inh_fd_max, fd);
	return 0;
}

bool fd_is_kept(int fd)
{
	for (int i = 0; i < nr_kept; i++)
		if (kept[i] == fd)
			return true;

	return false;
}

void close_kept_fds(void)
{
	for (int i = 0; i < nr_kept; i++)
		close(kept[i]);
}
