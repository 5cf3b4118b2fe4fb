/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_OWNED_H
#define CRAC_OWNED_H

#include <stdlib.h>

/* Frees what a pointer variable holds when its scope ends. */
#define OWNED __attribute__((cleanup(free_owned)))

static inline void free_owned(void* variable) {
    free(*(void**) variable);
}

#endif
