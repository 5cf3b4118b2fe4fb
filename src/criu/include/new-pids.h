/* SPDX-License-Identifier: GPL-2.0-only */

#ifndef __CR_NEW_PIDS_H__
#define __CR_NEW_PIDS_H__

#include <sys/types.h>

/*
 * --new-pids: a dump of one process, with no privileges.
 *
 * Choosing a pid needs a capability, so the process is to come back without its
 * old ids, session and credentials. That restore is up to the caller.
 */

/* Checks the other options, and sets those that --new-pids implies. */
extern int new_pids_check_options(void);

/* Returns 0 if a dump can ignore this child of the root task, and refuses it otherwise. */
extern int new_pids_check_child(pid_t pid);

#endif /* __CR_NEW_PIDS_H__ */
