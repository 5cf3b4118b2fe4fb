/* SPDX-License-Identifier: GPL-2.0-only */

#ifndef __CR_MAP_SERVER_H__
#define __CR_MAP_SERVER_H__

struct restore_extent;

extern int map_server_check_options(void);

/*
 * --map-server: where the policy is MEM_LAZY, another process is still writing
 * the pages image. Tells it which extents will be mapped, gives it the
 * userfaultfd for them, and waits until it has written all the rest. After
 * that, the descriptor opts.map_server is the userfaultfd.
 */
extern int map_server_hand_over(const struct restore_extent *extents, unsigned int nr);

#endif /* __CR_MAP_SERVER_H__ */
