/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <unistd.h>

#include "checksum.h"
#include "file_io.h"
#include "image_layout.h"
#include "problem.h"
#include "working_set.h"

#define ADDRESS_LIMIT (UINT64_C(1) << 57)

static bool is_sound(const WorkingSet* set, const Manifest* manifest) {
    for (const PageRun* run = set->runs; run < set->runs + set->count; run++) {
        if (run->source >= SOURCE_FIRST_NEED + manifest->need_count || (run->address | run->offset) % PAGE_BYTES != 0
                || (run->address | run->offset) >= ADDRESS_LIMIT) {
            return false;
        }
    }
    return true;
}

bool working_set_read(WorkingSet* set, int generation, const Manifest* manifest) {
    *set = (WorkingSet) { 0 };
    const FileRecord* part = manifest_find_part(manifest, WORKING_SET_NAME);
    if (part == NULL) {
        return true;
    }
    if (part->size % sizeof(PageRun) != 0 || part->size > WORKING_SET_MAX_RUNS * sizeof(PageRun)) {
        return problem("the image is damaged: " WORKING_SET_NAME " has an impossible size");
    }
    set->runs = allocate(part->size);
    set->count = part->size / sizeof(PageRun);
    int fd = openat(generation, WORKING_SET_NAME, O_RDONLY | O_CLOEXEC);
    bool read = (fd >= 0 && read_at(fd, set->runs, part->size, 0)) || system_problem("cannot read " WORKING_SET_NAME);
    if (fd >= 0) {
        close(fd);
    }
    return read && ((checksum_bytes(set->runs, part->size) == part->checksum && is_sound(set, manifest))
                    || problem("the image is damaged: " WORKING_SET_NAME " is not as it was written; train it again"));
}

uint64_t working_set_bytes(const WorkingSet* set) {
    uint64_t pages = 0;
    for (size_t i = 0; i < set->count; i++) {
        pages += set->runs[i].pages;
    }
    return pages * PAGE_BYTES;
}
