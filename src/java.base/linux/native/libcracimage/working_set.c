/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */


#include <string.h>

#include "checksum.h"
#include "image_access.h"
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
    PageSource* source = image_open_part(generation, manifest, WORKING_SET_NAME);
    bool read = source != NULL && pages_read(source, (Section) { 0, part->size }, (char*) set->runs);
    if (source != NULL) {
        source->close(source);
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

bool pages_are_lazy(const Range* range, Laziness laziness) {
    /* Native code hands Java arrays to system calls. The thread that watches the server needs malloc. */
    bool is_internal = strcmp(range->kind, "metaspace") == 0 || strcmp(range->kind, "code") == 0;
    return laziness != LAZY_NOTHING && strcmp(range->policy, "map") == 0
        && (is_internal || (laziness == LAZY_ALL_FAULTS && strcmp(range->kind, "heap") == 0));
}

Section* working_set_eager(const WorkingSet* set, const Manifest* manifest, Laziness laziness, size_t* count) {
    Section* eager = NULL;
    *count = 0;
    for (const Range* span = manifest->spans; span < manifest->spans + manifest->span_count; span++) {
        if (!pages_are_lazy(span, laziness)) {
            *APPEND(eager, *count) = (Section) { span->start, span->end - span->start };
        }
    }
    /* The JVM copies these before any Java code runs. */
    for (const PageRun* run = set->runs; run < set->runs + set->count; run++) {
        if (run->source == SOURCE_MEMORY && run->written) {
            *APPEND(eager, *count) = (Section) { run->offset, run->pages * (uint64_t) PAGE_BYTES };
        }
    }
    return eager;
}
