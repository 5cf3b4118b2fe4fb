/* SPDX-License-Identifier: GPL-2.0-only */

#include <unistd.h>

#include "types.h"
#include "guard-regions.h"
#include "log.h"
#include "mem.h"
#include "page.h"
#include "restorer.h"
#include "rst-malloc.h"
#include "xmalloc.h"

#define PME_GUARD_REGION (1ULL << 58)

/* Pairs of start and end. */
static u64 *bounds;
static size_t nr_bounds;

int guard_regions_note(pmc_t *pmc, unsigned long vaddr)
{
	u64 pme = 0;

	if (!pmc->regs) {
		pme = pmc->map[PAGE_PFN(vaddr - pmc->start)];
	} else if (pmc->regs_idx < pmc->regs_len && (pmc->regs[pmc->regs_idx].categories & PAGE_IS_SWAPPED)) {
		if (pread(pmc->fd, &pme, sizeof(pme), PAGEMAP_PFN_OFF(vaddr)) != sizeof(pme)) {
			pr_perror("Can't read the pagemap at %lx", vaddr);
			return -1;
		}
	}

	if (!(pme & PME_GUARD_REGION))
		return 0;

	if (!nr_bounds || bounds[nr_bounds - 1] != vaddr) {
		if (xrealloc_safe(&bounds, (nr_bounds + 2) * sizeof(*bounds)))
			return -1;
		bounds[nr_bounds] = vaddr;
		nr_bounds += 2;
	}

	bounds[nr_bounds - 1] = vaddr + PAGE_SIZE;
	return 1;
}

void guard_regions_dump(MmEntry *mm)
{
	mm->guard_bounds = bounds;
	mm->n_guard_bounds = nr_bounds;
	nr_bounds = 0;
}

int guard_regions_prepare(MmEntry *mm, struct task_restore_args *ta)
{
	size_t size = mm->n_guard_bounds * sizeof(*mm->guard_bounds);
	void *copy;

	ta->guard_bounds = (u64 *)rst_mem_align_cpos(RM_PRIVATE);
	ta->guard_bounds_n = mm->n_guard_bounds;
	if (!size)
		return 0;

	copy = rst_mem_alloc(size, RM_PRIVATE);
	if (!copy)
		return -1;

	memcpy(copy, mm->guard_bounds, size);
	return 0;
}
