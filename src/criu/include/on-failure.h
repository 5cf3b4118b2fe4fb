/* SPDX-License-Identifier: GPL-2.0-only */

#ifndef __CR_ON_FAILURE_H__
#define __CR_ON_FAILURE_H__

#include <limits.h>
#include <stdbool.h>

/* Arranges for --on-failure to be run in criu's place if it exits. */
extern int on_failure_catch(void);

#define ON_FAILURE_ACTION "restore-failed"

/* What the restorer needs to do the same. */
struct on_failure {
	char program[PATH_MAX];
	char arg[64];
	bool has_log; /* its log can be read, and starts with the first error */
};

extern int on_failure_hand_over(struct on_failure *of);

#endif /* __CR_ON_FAILURE_H__ */
