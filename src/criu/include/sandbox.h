/* SPDX-License-Identifier: GPL-2.0-only */

#ifndef __CR_SANDBOX_H__
#define __CR_SANDBOX_H__

#include <stdbool.h>
#include <sys/types.h>
#include <sys/uio.h>

/*
 * --new-pids under a container's seccomp filter, which criu can neither read
 * nor suspend, and which usually denies kcmp() and vmsplice().
 */

/* Whether a thread has no filters but the ones that criu runs under itself. */
extern bool sandbox_is_shared(pid_t tid);

extern bool sandbox_denies_kcmp(void);

/*
 * Stands in for kcmp(KCMP_FILE), on criu's own copy of a descriptor. Returns
 * the id that the same open file was first seen with, or else @new_id; 0 on error.
 */
extern unsigned int sandbox_file_id(int lfd, unsigned int genid, unsigned int new_id);

/* vmsplice() into a pipe that has room, or a copy where that is denied. */
extern ssize_t sandbox_vmsplice(int pipe, const struct iovec *iov, size_t nr);

#endif /* __CR_SANDBOX_H__ */
