/* SPDX-License-Identifier: GPL-2.0-only */

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#include "common/scm.h"
#include "crtools.h"
#include "image-fd.h"
#include "log.h"
#include "util.h"
#include "xmalloc.h"

struct image_fd {
	char *name;
	int fd;
};

static struct image_fd *images;
static int nr_images;
static int sink = -1;

int image_fd_add(const char *arg)
{
	const char *equals = strchr(arg, '=');
	int fd;

	if (!equals || xatoi(equals + 1, &fd) || fcntl(fd, F_GETFD) < 0) {
		pr_err("--image-fd takes NAME=NUM, with an open descriptor's number, not '%s'\n", arg);
		return -1;
	}

	if (xrealloc_safe(&images, (nr_images + 1) * sizeof(*images)))
		return -1;

	images[nr_images] = (struct image_fd){ xsprintf("%.*s", (int)(equals - arg), arg), fd };
	return images[nr_images++].name ? 0 : -1;
}

int image_sink_set(const char *arg)
{
	if (xatoi(arg, &sink) || fcntl(sink, F_SETFD, FD_CLOEXEC) < 0) {
		pr_err("--image-sink takes an open socket's number, not '%s'\n", arg);
		return -1;
	}

	return 0;
}

static int create_for_sink(const char *name)
{
	int fd = memfd_create("image", 0);

	if (fd >= 0 && send_fds(sink, NULL, 0, &fd, 1, (void *)name, strlen(name)))
		close_safe(&fd);

	return fd;
}

int image_fd_openat(int dfd, const char *name, int flags)
{
	if (sink >= 0 && (flags & O_CREAT))
		return create_for_sink(name);

	/* Each reader needs a position of its own, so dup() will not do. */
	for (int i = 0; i < nr_images; i++)
		if (!strcmp(images[i].name, name))
			return __open_proc(PROC_SELF, 0, flags, "fd/%d", images[i].fd);

	return openat(dfd, name, flags, CR_FD_PERM);
}
