/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_HIDDEN_CHILD_H
#define CRAC_HIDDEN_CHILD_H

#include <stddef.h>
#include <sys/types.h>

/* Like fork. The child has all signals blocked, and ends with this process. */
pid_t fork_hidden(void);

/* Closes all descriptors but these. No file that is opened later gets a number of stdio. */
void keep_only_descriptors(const int* kept, size_t count);

#endif
