/* SPDX-License-Identifier: GPL-2.0-only */

#ifndef __CR_KEEP_FD_H__
#define __CR_KEEP_FD_H__

#include <stdbool.h>

/*
 * Descriptors of the root task that are the caller's business (--keep-fd).
 * Dump passes over them. On restore the task has whatever criu itself was
 * started with under those numbers.
 */
extern int keep_fd_add(const char *number);
extern bool fd_is_kept(int fd);

/* For the root task's children, which inherit them through fork(). */
extern void close_kept_fds(void);

#endif /* __CR_KEEP_FD_H__ */
