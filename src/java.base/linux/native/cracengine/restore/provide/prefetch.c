/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

#include "crac_madvise.h"
#include "crac_protocol.h"
#include "image/working_set.h"
#include "platform/laziness.h"
#include "restore/plan.h"
#include "restore/provide/prefetch.h"
#include "util/allocation.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/message.h"

/* The kernel maps this much around a page that is read. */
#define FAULT_AROUND (UINT64_C(64) << 10)

static bool pass_advice(RestorePlan* plan, const CracAdvice* list, size_t count, Error* error) {
    int fd = plan_give(plan, CRAC_KEY_ADVICE, memfd_create("advice", 0), error);
    if (fd < 0) {
        return false;
    }
    const size_t size = count * sizeof(*list);
    if (!write_at(fd, list, size, 0) || !write_at(fd, plan->late_advice, plan->late_count * sizeof(*list), size)) {
        return fail_system(error, "cannot pass the working set");
    }
    return true;
}

static void add_advice(RestorePlan* plan, uint64_t start, uint64_t length, uint64_t advice) {
    *APPEND(plan->advice, plan->advice_count) = (CracAdvice){ start, length, advice };
}

/* Whether reading the first run's last page also maps the second's first. */
static bool comes_along(const PageRun* first, const PageRun* second) {
    const uint64_t last = first->address + (first->pages - 1) * (uint64_t) PAGE_BYTES;
    return !first->written && first->source == second->source
           && second->address - first->address == second->offset - first->offset
           && last / FAULT_AROUND == second->address / FAULT_AROUND;
}

/*
 * One cached page brings its neighbours. To ask for those too would make the kernel look at each, and keep the threads
 * that want to map something waiting.
 */
static void add_samples(RestorePlan* plan, const PageRun* run, bool has_first) {
    const uint64_t end = run->address + run->pages * (uint64_t) PAGE_BYTES;
    for (uint64_t at = run->address; at < end; at = roundup(at + 1, MAX(FAULT_AROUND, (uint64_t) PAGE_BYTES))) {
        if (at > run->address || !has_first) {
            add_advice(plan, at, PAGE_BYTES, MADV_POPULATE_READ);
        }
    }
}

void prefetch_plan(RestorePlan* plan, const WorkingSet* set) {
    bool is_complete = plan->laziness == LAZY_NOTHING && plan->first_pages.count == 0;
    for (const PageRun* run = set->runs; run < set->runs + set->count; run++) {
        if (is_complete && !run->written) {
            add_samples(plan, run, run > set->runs && comes_along(run - 1, run));
        } else {
            add_advice(plan, run->address, run->pages * (uint64_t) PAGE_BYTES,
                       run->written ? MADV_POPULATE_WRITE : MADV_POPULATE_READ);
        }
    }
}

void prefetch_plan_single_faults(RestorePlan* plan, ProcessPlan* process) {
    const uint64_t own_choice = 1 << MADV_RANDOM | 1 << MADV_SEQUENTIAL;
    if (plan->first_pages.count == 0 || message_last(plan->message, CRAC_KEY_HELPER, NULL) == NULL) {
        return;
    }
    for (PlannedMapping* each = process->mappings; each < process->mappings + process->mapping_count; each++) {
        const Range* range = manifest_range_at(image_manifest(plan->image), each->start);
        bool may_fault = each->source == MAPS_FILE || (each->piece_count > 0 && range_is_mapped(range));
        if (may_fault && !(each->advice & own_choice)) {
            each->advice |= 1 << MADV_RANDOM;
            *APPEND(plan->late_advice, plan->late_count) =
                (CracAdvice){ each->start, each->end - each->start, MADV_NORMAL };
        }
    }
}

void prefetch_here(RestorePlan* plan, const atomic_bool* must_stop) {
    for (size_t i = 0; i < plan->advice_count && !*must_stop; i++) {
        CracAdvice* each = &plan->advice[i];
        if (madvise((void*) each->start, each->length, (int) each->advice) == 0) {
            each->length = 0;
        }
    }
}

bool prefetch_take(RestorePlan* plan, CracAdvice* taken) {
    /* A page that is missing would hold a thread up for long. */
    while (plan->laziness == LAZY_NOTHING && plan->advice_taken < plan->advice_count) {
        CracAdvice* each = &plan->advice[plan->advice_taken++];
        if (each->length > 0) {
            *taken = *each;
            each->length = 0;
            return true;
        }
    }
    return false;
}

bool prefetch_into_jvm(RestorePlan* plan, Error* error) {
    CracAdvice* list = plan->advice;
    size_t count = 0;
    for (size_t i = 0; i < plan->advice_count; i++) {
        if (list[i].length > 0) {
            list[count++] = list[i];
        }
    }
    /* The thread that follows the advice also reaps the helper. */
    bool has_helper = message_last(plan->message, CRAC_KEY_HELPER, NULL) != NULL;
    if (count == 0 && !has_helper) {
        return true;
    }
    return pass_advice(plan, list, count, error);
}
