/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PROGRESS_H
#define CRAC_PROGRESS_H

#include <stdint.h>

/* A line on stderr, if that is a terminal. It is only printed for a program that calls these two. */
void progress_begin(const char* title, uint64_t total_bytes);
void progress_end(void);

/* Any thread may call this, at any time. */
void progress_advance(uint64_t bytes);

#endif
