/* SPDX-License-Identifier: GPL-2.0-only */

#include <fcntl.h>
#include <string.h>

#include "crtools.h"
#include "image-fd.h"
#include "log.h"
#include "util.h"
#include "xmalloc.h"

static struct image_fd {
	char *name;
	int fd;
} *images;
static int nr_images;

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

int image_fd_openat(int dfd, const char *name, int flags)
{
	/* Each reader needs a position of its own, so dup() will not do. */
	for (int i = 0; i < nr_images; i++)
		if (!strcmp(images[i].name, name))
			return __open_proc(PROC_SELF, 0, flags, "fd/%d", images[i].fd);

	return openat(dfd, name, flags, CR_FD_PERM);
}
