/* SPDX-License-Identifier: GPL-2.0-only */

#include <limits.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>

#include "types.h"
#include "cr_options.h"
#include "direct-map.h"
#include "fs-magic.h"
#include "image.h"
#include "mem-ranges.h"
#include "page-pipe.h"
#include "pagemap.h"
#include "pstree.h"
#include "restorer.h"
#include "rst-malloc.h"
#include "vma.h"
#include "xmalloc.h"

/* Below this a copy is cheaper than a mapping and its faults. */
#define MIN_EXTENT (16ul << 10)

/* A shorter hole is mapped along with the data around it, which saves two VMAs. */
#define MIN_HOLE (256ul << 10)

/* Each costs up to two of the 65530 VMAs that a process may have. */
#define MAX_EXTENTS 8192

static struct restore_extent *extents;
static unsigned int nr_extents;

int direct_map_bridge(struct vma_area *vma, struct page_pipe *pp, unsigned long gap, unsigned long addr)
{
	unsigned long len = addr - gap;
	enum mem_policy policy;

	/* Elsewhere a missing page is that of a file. */
	if (!len || len >= MIN_HOLE || !vma_area_is(vma, VMA_ANON_PRIVATE))
		return 0;
	if (opts.mode != CR_DUMP || !opts.skip_zero || opts.use_page_server || opts.lazy_pages)
		return 0;

	policy = mem_policy_at(gap, &len);
	if ((policy != MEM_MAP && policy != MEM_WRITTEN) || gap + len != addr)
		return 0;

	for (; gap < addr; gap += PAGE_SIZE)
		if (page_pipe_add_hole(pp, gap, PP_HOLE_ZERO))
			return -1;
	return 0;
}

void direct_map_join_entries(struct page_read *pr)
{
	int nr = 0;

	if (current != root_item || !pr->pieok)
		return;

	for (int i = 0; i < pr->nr_pmes; i++) {
		PagemapEntry *pe = pr->pmes[i], *last = nr ? pr->pmes[nr - 1] : NULL;

		if (last && last->vaddr + pagemap_len(last) == pe->vaddr && pagemap_present(last) &&
		    pagemap_present(pe) && last->nr_pages < INT_MAX / 2 &&
		    mem_policy_at(pe->vaddr, NULL) == MEM_MAP) {
			last->nr_pages += pe->nr_pages;
			pagemap_entry__free_unpacked(pe, NULL);
		} else {
			pr->pmes[nr++] = pe;
		}
	}

	pr->nr_pmes = nr;
}

static bool image_is_noexec(struct page_read *pr)
{
	struct statvfs fs;

	return fstatvfs(img_raw_fd(pr->pi), &fs) || (fs.f_flag & ST_NOEXEC);
}

static bool vma_can_be_mapped(struct page_read *pr, struct vma_area *vma)
{
	VmaEntry *e = vma->e;

	if (e->flags & (MAP_GROWSDOWN | MAP_HUGETLB | MAP_LOCKED))
		return false;
	if (e->status & ~(VMA_AREA_REGULAR | VMA_ANON_PRIVATE | VMA_FILE_PRIVATE | VMA_CLOSE))
		return false;
	/* A private mapping of a file gets no huge pages. */
	if (e->has_madv && (e->madv & (1ul << MADV_HUGEPAGE)))
		return false;

	return !(e->prot & PROT_EXEC) || !image_is_noexec(pr);
}

/* A fault in a hole of a tmpfs file takes a block, and gives SIGBUS if none is left. */
static bool holes_can_be_mapped(struct page_read *pr)
{
	static struct statfs fs;

	if (!fs.f_type && fstatfs(img_raw_fd(pr->pi), &fs))
		return false;

	return !(fs.f_type == TMPFS_MAGIC && fs.f_blocks);
}

/* The length of the data at the position of @pr, with the short holes within it. */
static unsigned long data_length(struct page_read *pr, unsigned long len)
{
	off_t start = pr->pi_off;
	unsigned long done = 0, data_end = 0;

	while (done < len) {
		bool hole;
		unsigned long run = page_read_run(pr, len - done, &hole);

		if (hole && (!done || run >= MIN_HOLE || !holes_can_be_mapped(pr)))
			break;
		done += run;
		pr->pi_off += run;
		if (!hole)
			data_end = done;
	}

	pr->pi_off = start;
	return data_end;
}

int direct_map_try(struct page_read *pr, struct vma_area *vma, unsigned long addr, unsigned long *len)
{
	unsigned long data;

	/* Deduplication punches out of the image what has been restored. */
	if (current != root_item || opts.auto_dedup || mem_policy_at(addr, len) != MEM_MAP)
		return 0;
	if (*len < MIN_EXTENT || nr_extents == MAX_EXTENTS || !vma_can_be_mapped(pr, vma))
		return 0;

	data = data_length(pr, *len);
	if (data < MIN_EXTENT)
		return 0;

	if (!extents && !(extents = xmalloc(MAX_EXTENTS * sizeof(*extents))))
		return -1;

	extents[nr_extents++] = (struct restore_extent){
		.addr = addr,
		.len = data,
		.off = pr->pi_off,
		.prot = vma->e->prot,
		.flags = MAP_PRIVATE | MAP_FIXED | (vma->e->flags & MAP_NORESERVE),
	};
	*len = data;
	return 1;
}

bool direct_map_used(void)
{
	return current == root_item && nr_extents;
}

int direct_map_prepare(struct task_restore_args *ta)
{
	void *copy;

	ta->extents = (struct restore_extent *)rst_mem_align_cpos(RM_PRIVATE);
	if (!direct_map_used())
		return 0;

	copy = rst_mem_alloc(nr_extents * sizeof(*extents), RM_PRIVATE);
	if (!copy)
		return -1;

	memcpy(copy, extents, nr_extents * sizeof(*extents));
	ta->extents_n = nr_extents;
	return 0;
}
