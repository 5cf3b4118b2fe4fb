/* SPDX-License-Identifier: GPL-2.0-only */

#ifndef __CR_NEW_PIDS_H__
#define __CR_NEW_PIDS_H__

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/*
 * --new-pids: dump and restore of one process, with no privileges.
 *
 * Choosing a pid needs a capability, so the restored process does without its
 * old ids. Then nothing has to be forked either: criu itself becomes that
 * process, and keeps its own pid, parent, session, credentials and limits.
 */

/* Checks the other options, and sets those that --new-pids implies. */
extern int new_pids_check_options(void);

/* Whether @pid is criu or one of its ancestors, which a dump cannot stop. */
extern bool is_own_ancestor(pid_t pid);

/* Returns 0 if a dump can ignore this child of the root task, and refuses it otherwise. */
extern int new_pids_check_child(pid_t pid);

/* Arranges for --on-failure to be run in criu's place if it exits. */
extern int new_pids_catch_failure(void);

#define ON_FAILURE_ACTION "restore-failed"

/* What the restorer needs to do the same. */
struct on_failure {
	char program[PATH_MAX];
	char arg[64];
	bool has_log; /* its log can be read, and starts with the first error */
};

extern int new_pids_hand_over_failure(struct on_failure *of);

/*
 * No other process is there to unmap the restorer once the threads have left
 * it. It lives in a file of this name, so that the next dump leaves it out.
 */
#define RESTORER_MEMFD "criu-restorer"

/* Where the search for its place starts. Code that stays must not be at a known address. */
extern unsigned long restorer_area_floor(void);

/* Like mmap() of zero-filled memory, for the restorer's code and stacks. */
extern void *mmap_restorer_area(void *addr, size_t len, int prot, int flags);

#endif /* __CR_NEW_PIDS_H__ */
