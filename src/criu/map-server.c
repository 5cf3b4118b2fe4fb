/* SPDX-License-Identifier: GPL-2.0-only */

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "types.h"
#include "common/scm.h"
#include "cr_options.h"
#include "direct-map.h"
#include "linux/userfaultfd.h"
#include "log.h"
#include "map-server.h"
#include "map-server-record.h"
#include "mem-ranges.h"
#include "page-holes.h"
#include "restorer.h"
#include "util.h"

#ifndef UFFD_USER_MODE_ONLY
#define UFFD_USER_MODE_ONLY 1
#endif

static bool is_lazy(unsigned long addr, unsigned long *len)
{
	return mem_policy_at(addr, len) == MEM_LAZY;
}

int map_server_init(void)
{
	if (!opts.map_server)
		return 0;

	if (!opts.new_pids) {
		pr_err("--map-server only makes sense with --new-pids\n");
		return -1;
	}

	page_hole_is_pending = is_lazy;
	return 0;
}

static int open_userfaultfd(void)
{
	struct uffdio_api api = { .api = UFFD_API };
	int fd = syscall(SYS_userfaultfd, O_NONBLOCK);

	if (fd < 0)
		fd = syscall(SYS_userfaultfd, O_NONBLOCK | UFFD_USER_MODE_ONLY);
	if (fd >= 0 && ioctl(fd, UFFDIO_API, &api))
		close_safe(&fd);

	return fd;
}

static bool send_extents(int sk)
{
	unsigned int nr;
	struct restore_extent *extents = direct_map_extents(&nr);

	for (struct restore_extent *e = extents; e < extents + nr; e++) {
		struct map_server_record record = { e->addr, e->len, e->off };

		e->lazy = is_lazy(e->addr, NULL);
		if (e->lazy && write_all(sk, &record, sizeof(record)) != sizeof(record))
			return false;
	}

	return !shutdown(sk, SHUT_WR);
}

int map_server_hand_over(void)
{
	int uffd = open_userfaultfd(), sk = opts.map_server, ret = -1;
	char error[512];
	ssize_t len;

	if (uffd < 0) {
		pr_perror("Can't open a userfaultfd");
		return -1;
	}

	/* A server that has given up has left its reason. */
	if (send_fd(sk, NULL, 0, uffd) || !send_extents(sk))
		shutdown(sk, SHUT_WR);

	len = read(sk, error, sizeof(error));
	if (len <= 0)
		pr_err("The page server has died\n");
	else if (error[0])
		pr_err("%.*s\n", (int)len, error);
	else if (dup2(uffd, sk) < 0)
		pr_perror("Can't keep the userfaultfd");
	else
		ret = 0;

	close(uffd);
	return ret;
}
