/* SPDX-License-Identifier: GPL-2.0-only */

#ifndef __CR_OWN_ANCESTOR_H__
#define __CR_OWN_ANCESTOR_H__

#include <stdbool.h>
#include <sys/types.h>

/* Whether @pid is criu or one of its ancestors, which a dump cannot stop. */
extern bool is_own_ancestor(pid_t pid);

#endif /* __CR_OWN_ANCESTOR_H__ */
