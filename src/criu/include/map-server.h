/* SPDX-License-Identifier: GPL-2.0-only */

#ifndef __CR_MAP_SERVER_H__
#define __CR_MAP_SERVER_H__

/* Checks the other options. */
extern int map_server_init(void);

/*
 * --map-server: where the policy is MEM_LAZY, another process is still writing
 * the pages image. Tells it which extents will be mapped, gives it the
 * userfaultfd for them, and waits until it has written all the rest. After
 * that, the descriptor opts.map_server is the userfaultfd. Call it after the
 * last direct_map_try(), and before any page is read.
 */
extern int map_server_hand_over(void);

#endif /* __CR_MAP_SERVER_H__ */
