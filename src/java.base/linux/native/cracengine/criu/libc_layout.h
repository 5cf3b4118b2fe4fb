/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_LIBC_LAYOUT_H
#define CRAC_LIBC_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>

#include "util/error.h"

typedef struct {
    bool has_id_offset;  /* otherwise a thread's id is in the word that the kernel clears at its exit */
    ptrdiff_t id_offset; /* from its thread pointer */
} LibcLayout;

/* Finds where this host's C library keeps the id of a thread. */
bool libc_find_layout(LibcLayout* layout, Error* error);

#endif
