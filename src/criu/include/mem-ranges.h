/* SPDX-License-Identifier: GPL-2.0-only */

#ifndef __CR_MEM_RANGES_H__
#define __CR_MEM_RANGES_H__

#include <stdbool.h>
#include <sys/types.h>

struct pstree_item;
struct vma_area;

/*
 * What the root task's owner knows about its memory and criu cannot
 * (--memory-ranges). See the manual for what each policy promises.
 */
enum mem_policy {
	MEM_COPY,
	MEM_MAP,
	MEM_STACK,
	MEM_DROP,
	MEM_CAPTURE,
	MEM_WRITTEN,
};

extern int mem_ranges_load(const char *path);

/* The policy at @addr. Cuts @len, if given, down to where the policy may change. */
extern enum mem_policy mem_policy_at(unsigned long addr, unsigned long *len);

/* Turns the part of each stack that is below its thread's stack pointer into MEM_DROP. */
extern void mem_ranges_trim_stacks(struct pstree_item *item);

/*
 * Turns a mapping of @path into anonymous memory with the same content if the
 * file will not be there on restore. Returns whether it did.
 */
extern bool capture_file_mapping(pid_t pid, struct vma_area *vma, const char *path);

#endif /* __CR_MEM_RANGES_H__ */
