/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_HEAD_FORMAT_H
#define CRAC_HEAD_FORMAT_H

#include <stdint.h>

#define HEAD_MAGIC      "ThawHed1"
#define HEAD_MAX_PIECES (1 << 19)

/* The pieces follow, and then their bytes. */
typedef struct {
    char magic[8];
    uint64_t count, checksum;
} HeadStart;

#endif
