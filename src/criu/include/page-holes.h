/* SPDX-License-Identifier: GPL-2.0-only */

#ifndef __CR_PAGE_HOLES_H__
#define __CR_PAGE_HOLES_H__

#include <stdbool.h>
#include <sys/types.h>

struct page_read;

/* The run of data, or of file holes, that a pages image was last asked about. */
struct page_extent {
	off_t start, end;
	bool hole;
};

/*
 * Of the next @len bytes that @pr would read, returns how many are alike: all
 * in a file hole, or all to be read. A hole may be skipped only where the
 * target is known to hold zeros. Holes are a hint, as a copy may have filled them.
 */
extern unsigned long page_read_run(struct page_read *pr, unsigned long len, bool *hole);

#endif /* __CR_PAGE_HOLES_H__ */
