/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

#include "crac_madvise.h"
#include "cracimage.h"
#include "prefetch.h"

/* Reading across a gap of this size is cheaper than another request to the disk. */
#define READ_GAP (16 << 10)
/* What lies this close to the working set is what the next requests touch. It is read after a pause, in which the first is answered. */
#define NEAR_GAP      (256 << 10)
#define NEAR_PAUSE_MS 50
/* A file is taken to be cached if so many of its runs are. */
#define SAMPLES 32

/* The kernel maps this much around a page that is read. */
#define FAULT_AROUND (64 << 10)

/* The kernel cuts a longer request short. */
#define READ_LIMIT (128 << 10)

/* While the kernel populates a range, no thread of the JVM can map memory. */
#define POPULATE_LIMIT (512 << 10)

static void read_ahead(int fd, uint64_t start, uint64_t end) {
    for (; start < end; start += READ_LIMIT) {
        posix_fadvise(fd, (off_t) start, (off_t) MIN(end - start, READ_LIMIT), POSIX_FADV_WILLNEED);
    }
}

static int by_place(const void* first, const void* second) {
    const PageRun *a = first, *b = second;
    return a->source != b->source ? a->source - b->source : (a->offset > b->offset) - (a->offset < b->offset);
}

static void read_runs(int fd, const PageRun* run, const PageRun* limit, uint64_t gap) {
    uint64_t start = 0, end = 0;
    for (; run < limit; run++) {
        if (run->offset > end + gap) {
            read_ahead(fd, start, end);
            start = run->offset;
        }
        end = MAX(end, run->offset + run->pages * (uint64_t) PAGE_BYTES);
    }
    read_ahead(fd, start, end);
}

static bool read_byte(int fd, const PageRun* run, int flags) {
    char byte;
    return preadv2(fd, &(struct iovec) { &byte, 1 }, 1, (off_t) run->offset, flags) >= 0;
}

/* Asking for pages that are there would take a core from CRIU. */
static bool is_in_cache(int fd, const PageRun* runs, size_t count) {
    bool cached = true;
    for (size_t i = 0; cached && i < count; i += howmany(count, SAMPLES)) {
        cached = read_byte(fd, &runs[i], RWF_NOWAIT);
    }
    return cached;
}

static void read_working_set(int memory, const Manifest* manifest, const WorkingSet* set) {
    const PageRun *cold = NULL, *cold_end = NULL;
    qsort(set->runs, set->count, sizeof(PageRun), by_place);
    for (const PageRun *run = set->runs, *end = run; run < set->runs + set->count; run = end) {
        while (end < set->runs + set->count && end->source == run->source) {
            end++;
        }
        int fd = run->source == SOURCE_NONE ? -1 : run->source == SOURCE_MEMORY ? dup(memory)
               : open(manifest->needs[run->source - SOURCE_FIRST_NEED].path, O_RDONLY | O_NONBLOCK);
        if (fd >= 0 && !is_in_cache(fd, run, (size_t) (end - run))) {
            read_runs(fd, run, end, READ_GAP);
            cold = run->source == SOURCE_MEMORY ? run : cold;
            cold_end = run->source == SOURCE_MEMORY ? end : cold_end;
        }
        close(fd);
    }
    if (cold != NULL && read_byte(memory, cold_end - 1, 0)) {
        usleep(NEAR_PAUSE_MS * 1000);
        read_runs(memory, cold, cold_end, NEAR_GAP);
    }
}

/* First what CRIU reads, and then what the JVM touches. */
static void read_image(int generation, const Manifest* manifest, const CachedParts* cached, const WorkingSet* set) {
    int memory = -1;
    for (size_t i = 0; i < manifest->part_count; i++) {
        const char* part = manifest->parts[i].path;
        bool is_cached = cached->entries[i] >= 0;
        int fd = is_cached ? cached->entries[i] : openat(generation, part, O_RDONLY);
        if (strcmp(is_cached ? image_name_to_unpack(manifest, part) : part, manifest->memory) == 0) {
            memory = fd;
        } else if (fd >= 0) {
            read_ahead(fd, 0, (uint64_t) lseek(fd, 0, SEEK_END));
            close(fd);
        }
    }
    for (const Range* span = manifest->spans; memory >= 0 && span < manifest->spans + manifest->span_count; span++) {
        if (strcmp(span->policy, "map") != 0) {
            read_ahead(memory, span->start, span->end);
        }
    }

    read_working_set(memory, manifest, set);
}

void prefetch_from_disk(Handover* handover, int generation, const Manifest* manifest, const CachedParts* cached,
                        const WorkingSet* set) {
    int* kept = allocate((manifest->part_count + 1) * sizeof(int));
    memcpy(kept, cached->entries, manifest->part_count * sizeof(int));
    kept[manifest->part_count] = generation;
    if (set->count > 0 && handover_fork(handover, kept, manifest->part_count + 1) == 0) {
        read_image(generation, manifest, cached, set);
        _exit(0);
    }
    free(kept);
}

static bool pass_advice(Handover* handover, const CracAdvice* list, size_t count) {
    int fd = handover_descriptor(handover, CRAC_KEY_ADVICE, memfd_create("advice", 0));
    return fd >= 0 && (write_at(fd, list, count * sizeof(*list), 0) || system_problem("cannot pass the working set"));
}

static bool can_join(const PageRun* first, const PageRun* second) {
    uint64_t distance = second->address - first->address;
    return !first->written && !second->written && first->source == second->source
        && distance == second->offset - first->offset && distance - first->pages * (uint64_t) PAGE_BYTES <= FAULT_AROUND;
}

bool prefetch_into_jvm(Handover* handover, const WorkingSet* set, bool is_complete) {
    CracAdvice* list = allocate(set->count * sizeof(*list));
    size_t count = 0;
    for (const PageRun* run = set->runs; run < set->runs + set->count; run++) {
        if (count == 0 || !is_complete || !can_join(run - 1, run) || list[count - 1].length >= POPULATE_LIMIT) {
            list[count++] = (CracAdvice) { run->address, 0, run->written ? MADV_POPULATE_WRITE : MADV_POPULATE_READ };
        }
        list[count - 1].length = run->address + run->pages * (uint64_t) PAGE_BYTES - list[count - 1].start;
    }
    /* The thread that follows the advice also reaps the helpers. */
    bool has_helper = message_last(handover->message, CRAC_KEY_HELPER, NULL) != NULL;
    return (count == 0 && !has_helper) || pass_advice(handover, list, count);
}
