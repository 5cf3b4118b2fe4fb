/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_LAZINESS_H
#define CRAC_LAZINESS_H

#include "util/error.h"

/* How much of a packed image this process could unpack on first touch. */
typedef enum {
    LAZY_NOTHING,
    LAZY_USER_FAULTS, /* a system call on a missing page fails, so only memory that none is given */
    LAZY_ALL_FAULTS,
} Laziness;

/* If the answer is LAZY_NOTHING, the error says why. */
Laziness probe_laziness(Error* error);

#endif
