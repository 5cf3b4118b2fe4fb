/* SPDX-License-Identifier: GPL-2.0-only */

#include <fcntl.h>
#include <unistd.h>

#include "cr_options.h"
#include "files.h"
#include "keep-fd.h"
#include "log.h"
#include "util.h"
#include "xmalloc.h"

struct kept_fd {
	int fd;
	bool inherited;
};

static struct kept_fd *kept;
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
	kept[nr_kept++] = (struct kept_fd){ fd, fcntl(fd, F_GETFD) >= 0 };

	/* Service descriptors are placed above this. */
	inh_fd_max = max(inh_fd_max, fd);
	return 0;
}

bool fd_is_kept(int fd)
{
	for (int i = 0; i < nr_kept; i++)
		/* If the caller left the number free, what has it on restore is criu's own. */
		if (kept[i].fd == fd)
			return kept[i].inherited || opts.mode != CR_RESTORE;

	return false;
}

void close_kept_fds(void)
{
	for (int i = 0; i < nr_kept; i++)
		if (kept[i].inherited)
			close(kept[i].fd);
}
