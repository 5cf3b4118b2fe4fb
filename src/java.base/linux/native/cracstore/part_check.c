/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <sys/param.h>

#include "block_sums.h"
#include "image/manifest.h"
#include "pages/checksum.h"
#include "part_check.h"
#include "place.h"
#include "request.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/parallel.h"

#define RANGE_BYTES (1 << 20)
/* What is still wrong after so many more tries was not damaged on the way. */
#define REPAIRS 2

PartCheck* part_checks_make(const Place* place, const Manifest* manifest, const BlockSums* sums, Error* error) {
    PartCheck* checks = allocate(manifest->part_count * sizeof(*checks));
    uint64_t sums_before = 0;
    for (size_t i = 0; i < manifest->part_count; i++) {
        const FileRecord* part = &manifest->parts[i];
        uint64_t blocks = block_sums_count_of(manifest, part);
        checks[i] = (PartCheck){ place, manifest, part, part->size, part->size > 0, &part->checksum };
        if (blocks > 0 && sums != NULL) {
            checks[i] = (PartCheck){ place, manifest, part, SUMMED_BLOCK, blocks, sums->sums + sums_before };
        } else if (blocks > 0 && part->checksum == 0) {
            /* The image that a clone is made from has none. */
            fail(error, "%s has no checksum, so it cannot be checked; store the image with jcrac push", part->path);
            free(checks);
            return NULL;
        }
        sums_before += blocks;
    }
    return checks;
}

Section part_check_unit(const PartCheck* check, uint64_t unit) {
    uint64_t offset = unit * check->unit_size;
    return (Section){ offset, MIN(check->unit_size, check->part->size - offset) };
}

typedef struct {
    const PartCheck* check;
    Section section;
    int fd;
    uint64_t start;
} Repair;

static bool fetch_again(size_t number, void* context, Error* error) {
    const Repair* repair = context;
    const PartCheck* check = repair->check;
    uint64_t done = number * (uint64_t) RANGE_BYTES;
    Section range = { repair->section.offset + done, MIN(RANGE_BYTES, repair->section.length - done) };
    OWNED char* bytes = request_part(check->place, check->manifest, check->part, range, error);
    if (bytes == NULL) {
        return false;
    }
    if (!write_at(repair->fd, bytes, range.length, repair->start + range.offset)) {
        return fail_system(error, "cannot write %s", check->part->path);
    }
    return true;
}

bool part_check_settle(const PartCheck* check, uint64_t unit, int fd, uint64_t start, Error* error) {
    Repair repair = { check, part_check_unit(check, unit), fd, start };
    for (int repairs = 0;; repairs++) {
        uint64_t sum;
        if (!checksum_file(fd, start + repair.section.offset, repair.section.length, &sum)) {
            return fail_system(error, "cannot read %s", check->part->path);
        }
        if (sum == check->sums[unit]) {
            return true;
        }
        if (repairs == REPAIRS) {
            return fail_as(error, ERROR_DAMAGED, "the image is damaged: %s is not as it was written",
                           check->part->path);
        }
        if (!parallel_run_on(PARALLEL_REQUESTS, howmany(repair.section.length, RANGE_BYTES), fetch_again, &repair,
                             error)) {
            return false;
        }
    }
}
