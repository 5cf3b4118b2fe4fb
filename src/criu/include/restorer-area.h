/* SPDX-License-Identifier: GPL-2.0-only */

#ifndef __CR_RESTORER_AREA_H__
#define __CR_RESTORER_AREA_H__

#include <stddef.h>

/*
 * With --new-pids no other process is there to unmap the restorer once the
 * threads have left it. It lives in a file of this name, so that the next dump
 * leaves it out.
 */
#define RESTORER_MEMFD "criu-restorer"

/* Where the search for its place starts. Code that stays must not be at a known address. */
extern unsigned long restorer_area_floor(void);

/* Like mmap() of zero-filled memory, for the restorer's code and stacks. */
extern void *mmap_restorer_area(void *addr, size_t len, int prot, int flags);

#endif /* __CR_RESTORER_AREA_H__ */
