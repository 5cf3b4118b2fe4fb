/* SPDX-License-Identifier: GPL-2.0-only */

#include <fnmatch.h>
#include <stdio.h>
#include <sys/mman.h>

#include "types.h"
#include "cr_options.h"
#include "image.h"
#include "log.h"
#include "mem-ranges.h"
#include "page.h"
#include "pstree.h"
#include "util.h"
#include "vma.h"
#include "xmalloc.h"

/* No ABI lets code use more than this below its stack pointer. */
#define STACK_RED_ZONE 512

struct mem_range {
	unsigned long start, end;
	enum mem_policy policy;
};

static const char *const policy_names[] = {
	[MEM_COPY] = "copy", [MEM_MAP] = "map", [MEM_STACK] = "stack", [MEM_DROP] = "drop", [MEM_CAPTURE] = "capture",
};

static struct mem_range *ranges;
static size_t nr_ranges;

static bool parse_range(const char *line, struct mem_range *r)
{
	char name[16];

	if (sscanf(line, "%lx-%lx %15s", &r->start, &r->end, name) != 3)
		return false;
	if (r->start >= r->end || (r->start | r->end) % PAGE_SIZE)
		return false;
	if (nr_ranges && r->start < ranges[nr_ranges - 1].end)
		return false;

	for (r->policy = 0; r->policy < ARRAY_SIZE(policy_names); r->policy++)
		if (!strcmp(name, policy_names[r->policy]))
			return true;

	return false;
}

int mem_ranges_load(const char *path)
{
	cleanup_file FILE *f = fopen(path, "r");
	char line[128];

	if (!f) {
		pr_perror("Can't open %s", path);
		return -1;
	}

	while (fgets(line, sizeof(line), f)) {
		if (xrealloc_safe(&ranges, (nr_ranges + 1) * sizeof(*ranges)))
			return -1;
		if (!parse_range(line, &ranges[nr_ranges])) {
			pr_err("%s:%zu: expected 'START-END POLICY': whole pages, in ascending order\n", path,
			       nr_ranges + 1);
			return -1;
		}
		nr_ranges++;
	}

	return 0;
}

/* The first range that ends above @addr. */
static struct mem_range *find_range(unsigned long addr)
{
	size_t low = 0, high = nr_ranges;

	while (low < high) {
		size_t mid = low + (high - low) / 2;

		if (ranges[mid].end <= addr)
			low = mid + 1;
		else
			high = mid;
	}

	return low < nr_ranges ? &ranges[low] : NULL;
}

enum mem_policy mem_policy_at(unsigned long addr, unsigned long *len)
{
	struct mem_range *r = find_range(addr);
	bool inside = r && r->start <= addr;

	if (r && len)
		*len = min(*len, (inside ? r->end : r->start) - addr);

	return inside ? r->policy : MEM_COPY;
}

void mem_ranges_trim_stacks(struct pstree_item *item)
{
	for (int i = 0; i < item->nr_threads; i++) {
		unsigned long sp = dmpi(item)->thread_sp[i];
		struct mem_range *r = find_range(sp);

		if (r && r->policy == MEM_STACK && r->start + STACK_RED_ZONE <= sp) {
			r->end = round_down(sp - STACK_RED_ZONE, PAGE_SIZE);
			r->policy = MEM_DROP;
		}
	}
}

bool capture_file_mapping(struct vma_area *vma, const char *path, bool is_root)
{
	VmaEntry *e = vma->e;
	bool private = e->flags & MAP_PRIVATE;

	if (path[0] != '/')
		return false;

	if (is_root && mem_policy_at(e->start, NULL) == MEM_CAPTURE) {
		vma->captured = true;
	} else if (private && !fnmatch("*/pages-[0-9]*.img*", path, 0)) {
		/* MEM_MAP made this. No image may depend on another. */
		vma->captured = true;
	} else if (private && opts.new_pids && !fnmatch("* (deleted)", path, 0) && !strstr(path, "/anon_hugepage")) {
		/*
		 * Only a capability opens a deleted file through map_files. The
		 * gaps between a library's segments may lie past its end.
		 */
		vma->captured = e->prot != PROT_NONE;
	} else {
		return false;
	}

	e->flags = MAP_PRIVATE | MAP_ANONYMOUS;
	e->status = VMA_AREA_REGULAR | VMA_ANON_PRIVATE;
	e->pgoff = 0;
	return true;
}
