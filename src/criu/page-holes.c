/* SPDX-License-Identifier: GPL-2.0-only */

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "types.h"
#include "cr_options.h"
#include "image.h"
#include "page.h"
#include "page-holes.h"
#include "pagemap.h"

static void find_extent(int fd, off_t pos, struct page_extent *e)
{
	off_t data, hole;

	/* Whatever is not known to be a hole is read, and then reports its own errors. */
	*e = (struct page_extent){ .start = pos, .end = LONG_MAX, .hole = false };

	data = lseek(fd, pos, SEEK_DATA);
	if (data < 0 && errno == ENXIO)
		data = lseek(fd, 0, SEEK_END);
	if (data < pos)
		return;

	if (data - pos >= PAGE_SIZE) {
		e->hole = true;
		e->end = round_down(data, PAGE_SIZE);
		return;
	}

	hole = lseek(fd, data, SEEK_HOLE);
	if (hole > pos)
		e->end = round_up(hole, PAGE_SIZE);
}

unsigned long page_read_run(struct page_read *pr, unsigned long len, bool *hole)
{
	struct page_extent *e = &pr->extent;

	*hole = false;
	if (opts.stream || !pagemap_present(pr->pe))
		return len;

	if (pr->pi_off < e->start || pr->pi_off >= e->end)
		find_extent(img_raw_fd(pr->pi), pr->pi_off, e);

	*hole = e->hole;
	return min_t(unsigned long, len, e->end - pr->pi_off);
}
