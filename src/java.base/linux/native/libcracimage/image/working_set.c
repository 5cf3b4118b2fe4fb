/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>

#include "cracimage.h"
#include "image/image_layout.h"
#include "image/manifest.h"
#include "image/working_set.h"
#include "pages/checksum.h"
#include "pages/page_stream.h"
#include "platform/laziness.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"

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

bool working_set_read(WorkingSet* set, const Image* image, Error* error) {
    *set = (WorkingSet){ 0 };
    const FileRecord* part = manifest_find_part(image_manifest(image), WORKING_SET_NAME);
    if (part == NULL) {
        return true;
    }
    if (part->size % sizeof(PageRun) != 0 || part->size > WORKING_SET_MAX_RUNS * sizeof(PageRun)) {
        return fail_as(error, ERROR_DAMAGED, "the image is damaged: " WORKING_SET_NAME " has an impossible size");
    }
    set->runs = allocate(part->size);
    set->count = part->size / sizeof(PageRun);
    SCOPED(PageSource)* source = image_open_part(image, part, error);
    if (source == NULL || !pages_read(source, (Section){ 0, part->size }, (char*) set->runs, error)) {
        return false;
    }
    if (checksum_bytes(set->runs, part->size) != part->checksum || !is_sound(set, image_manifest(image))) {
        return fail_as(error, ERROR_DAMAGED,
                       "the image is damaged: " WORKING_SET_NAME " is not as it was written; train it again");
    }
    return true;
}

void WorkingSet_cleanup(WorkingSet* set) {
    free(set->runs);
    *set = (WorkingSet){ 0 };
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
    return laziness != LAZY_NOTHING && range_is_mapped(range)
           && (is_internal || (laziness == LAZY_ALL_FAULTS && strcmp(range->kind, "heap") == 0));
}

Section* working_set_eager(const WorkingSet* set, const Manifest* manifest, Laziness laziness, size_t* count) {
    Section* eager = NULL;
    *count = 0;
    for (const Range* span = manifest->spans; span < manifest->spans + manifest->span_count; span++) {
        if (!pages_are_lazy(span, laziness)) {
            *APPEND(eager, *count) = (Section){ span->start, span->end - span->start };
        }
    }
    /* The JVM copies these before any Java code runs. */
    for (const PageRun* run = set->runs; run < set->runs + set->count; run++) {
        if (run->source == SOURCE_MEMORY && run->written) {
            *APPEND(eager, *count) = (Section){ run->offset, run->pages * (uint64_t) PAGE_BYTES };
        }
    }
    return eager;
}
