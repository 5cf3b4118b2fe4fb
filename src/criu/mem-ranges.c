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
	[MEM_COPY] = "copy",
	[MEM_MAP] = "map",
	[MEM_STACK] = "stack",
	[MEM_DROP] = "drop",
	[MEM_CAPTURE] = "capture",
	[MEM_WRITTEN] = "written",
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

	if (ferror(f)) {
		pr_perror("Can't read %s", path);
		return -1;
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
	for (struct mem_range *r = ranges; r < ranges + nr_ranges; r++) {
		unsigned long lowest = r->end;

		if (r->policy != MEM_STACK)
			continue;

		for (int i = 0; i < item->nr_threads; i++)
			if (dmpi(item)->thread_sp[i] >= r->start)
				lowest = min_t(unsigned long, lowest, dmpi(item)->thread_sp[i]);

		if (lowest < r->end && r->start + STACK_RED_ZONE <= lowest) {
			r->end = round_down(lowest - STACK_RED_ZONE, PAGE_SIZE);
			r->policy = MEM_DROP;
		}
	}
}

static bool has_capture_range(VmaEntry *e)
{
	for (struct mem_range *r = find_range(e->start); r && r < ranges + nr_ranges && r->start < e->end; r++)
		if (r->policy == MEM_CAPTURE)
			return true;

	return false;
}

static bool within_written_range(VmaEntry *e)
{
	unsigned long len = vma_entry_len(e);

	return mem_policy_at(e->start, &len) == MEM_WRITTEN && len == vma_entry_len(e);
}

/* A mapping may be longer than its file, and then its last pages cannot be read. */
static unsigned long readable_end(pid_t pid, VmaEntry *e)
{
	unsigned long low = e->start, high = e->end, page = high - PAGE_SIZE;
	int fd = open_proc(pid, "mem");
	char byte;

	if (fd < 0)
		return e->end;

	for (; low < high; page = low + round_down((high - low) / 2, PAGE_SIZE)) {
		if (pread(fd, &byte, 1, page) == 1)
			low = page + PAGE_SIZE;
		else
			high = page;
	}

	close(fd);
	return low;
}

bool capture_file_mapping(pid_t pid, struct vma_area *vma, const char *path)
{
	VmaEntry *e = vma->e;
	bool in_root = root_item && pid == root_item->pid->real;
	bool capture;

	if (path[0] != '/')
		return false;

	capture = in_root && has_capture_range(e);
	if (e->flags & MAP_PRIVATE) {
		/* MEM_MAP made this. No image may depend on another. */
		capture |= !fnmatch("*/pages-[0-9]*.img*", path, 0);
		/* Only a capability opens a deleted file through map_files. */
		capture |= opts.new_pids && !fnmatch("* (deleted)", path, 0) && !strstr(path, "/anon_hugepage");
	}
	if (!capture)
		return false;

	/* Above captured_end, pages are chosen as in any anonymous memory. */
	vma->captured_end = in_root && within_written_range(e) ? e->start : readable_end(pid, e);
	e->flags = MAP_PRIVATE | MAP_ANONYMOUS;
	e->status = VMA_AREA_REGULAR | VMA_ANON_PRIVATE;
	e->pgoff = 0;
	return true;
}
