/* SPDX-License-Identifier: GPL-2.0-only */

#ifndef __CR_GUARD_REGIONS_H__
#define __CR_GUARD_REGIONS_H__

#include "images/mm.pb-c.h"
#include "pagemap-cache.h"

struct task_restore_args;

/*
 * A page under MADV_GUARD_INSTALL looks swapped out, but cannot be read.
 * Returns 1 if the page at @vaddr is one, and notes it; 0 if not; -1 on error.
 * should_dump_page() must have been asked about that page last.
 */
extern int guard_regions_note(pmc_t *pmc, unsigned long vaddr);

/* Moves what has been noted into the task's entry. */
extern void guard_regions_dump(MmEntry *mm);

/* Hands them to the restorer. */
extern int guard_regions_prepare(MmEntry *mm, struct task_restore_args *ta);

#endif /* __CR_GUARD_REGIONS_H__ */
