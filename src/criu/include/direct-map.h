/* SPDX-License-Identifier: GPL-2.0-only */

#ifndef __CR_DIRECT_MAP_H__
#define __CR_DIRECT_MAP_H__

#include <stdbool.h>

struct page_pipe;
struct page_read;
struct task_restore_args;
struct vma_area;

/*
 * Dump has left out the root task's pages from @gap up to @addr, and is about
 * to take that one. Adds them as zeros, if one mapping can then span them.
 */
extern int direct_map_bridge(struct vma_area *vma, struct page_pipe *pp, unsigned long gap, unsigned long addr);

/* Dump ends a pagemap entry wherever a pipe is full. This joins those again. */
extern void direct_map_join_entries(struct page_read *pr);

/*
 * Decides about the @len bytes at @addr that @pr would read next, and cuts @len
 * down to the part that the decision holds for. Returns 1 if the restorer will
 * map that part from the pages image, 0 if it must be read, and -1 on error.
 */
extern int direct_map_try(struct page_read *pr, struct vma_area *vma, unsigned long addr, unsigned long *len);

extern bool direct_map_used(void);

/* Hands the extents to the restorer. */
extern int direct_map_prepare(struct task_restore_args *ta);

#endif /* __CR_DIRECT_MAP_H__ */
