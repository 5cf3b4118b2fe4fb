/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PART_CHECK_H
#define CRAC_PART_CHECK_H

#include <stdbool.h>
#include <stdint.h>

#include "block_sums.h"
#include "image/manifest.h"
#include "place.h"
#include "util/error.h"
#include "util/file_io.h"

/*
 * How the bytes of a part are checked once they are in a file. The part is a row of units, each with a checksum:
 * its blocks where there are block sums, and otherwise all of it.
 */
typedef struct {
    const Place* place;
    const Manifest* manifest;
    const FileRecord* part;
    uint64_t unit_size, unit_count;
    const uint64_t* sums;
} PartCheck;

/* Returns one for each part, or NULL. The block sums may be NULL. */
PartCheck* part_checks_make(const Place* place, const Manifest* manifest, const BlockSums* sums, Error* error);

/* Where a unit is in its part. */
Section part_check_unit(const PartCheck* check, uint64_t unit);

/* Returns once a unit is right in a file that has the part at that offset. A damaged one is fetched again. */
bool part_check_settle(const PartCheck* check, uint64_t unit, int fd, uint64_t start, Error* error);

#endif
