/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

#include "block_sums.h"
#include "gate.h"
#include "image/download.h"
#include "image/manifest.h"
#include "part_check.h"
#include "util/allocation.h"
#include "util/error.h"
#include "util/file_io.h"

typedef struct {
    const PartCheck* check;
    uint64_t start;    /* in the download */
    uint64_t* arrived; /* the bytes of each unit; NULL if the part checks itself */
} Part;

struct Gate {
    Download download;
    Part* parts;
    size_t part_count;
    pthread_mutex_t lock; /* for the counts of the parts, and for what follows */
    uint8_t* has_arrived; /* a bit for each block */
    uint64_t absent;      /* the bytes that are not marked present */
    pthread_cond_t all_present;
};

/* The units that one put has completed. Only its thread touches their bytes until they are present. */
typedef struct {
    uint64_t* numbers;
    size_t count;
} Units;

Gate* gate_new(const Manifest* manifest, const PartCheck* checks, Download download) {
    Gate* gate = allocate(sizeof(*gate));
    gate->download = download;
    gate->parts = allocate(manifest->part_count * sizeof(Part));
    gate->part_count = manifest->part_count;
    for (size_t i = 0; i < manifest->part_count; i++) {
        const FileRecord* record = &manifest->parts[i];
        gate->parts[i] = (Part){ &checks[i], download_offset(manifest, record), NULL };
        if (!part_checks_itself(manifest, record)) {
            gate->parts[i].arrived = allocate(checks[i].unit_count * sizeof(uint64_t));
        }
        gate->absent += record->size;
    }
    uint64_t size = download_size(manifest);
    gate->has_arrived = allocate(howmany(size / DOWNLOAD_BLOCK, NBBY));
    pthread_mutex_init(&gate->lock, NULL);
    pthread_cond_init(&gate->all_present, NULL);
    return gate;
}

static bool has_arrived(const Gate* gate, uint64_t offset) {
    return isset(gate->has_arrived, offset / DOWNLOAD_BLOCK);
}

/* The caller holds the lock. */
static void mark_present(Gate* gate, Section section) {
    download_mark(gate->download.progress, section, BLOCK_PRESENT);
    gate->absent -= section.length;
    if (gate->absent == 0) {
        pthread_cond_broadcast(&gate->all_present);
    }
}

/* The caller holds the lock. */
static void note_arrival(Gate* gate, const Part* part, Section run, Units* complete) {
    uint64_t end = run.offset + run.length;
    for (uint64_t offset = run.offset; offset < end; offset += DOWNLOAD_BLOCK) {
        setbit(gate->has_arrived, offset / DOWNLOAD_BLOCK);
        if (part->arrived != NULL) {
            uint64_t unit = (offset - part->start) / part->check->unit_size;
            part->arrived[unit] += MIN(DOWNLOAD_BLOCK, end - offset);
            if (part->arrived[unit] == part_check_unit(part->check, unit).length) {
                *APPEND(complete->numbers, complete->count) = unit;
            }
        }
    }
    if (part->arrived == NULL) {
        mark_present(gate, run);
    }
}

/* The caller holds the lock. A block that comes a second time may be damaged, so it is dropped. */
static bool keep_new_blocks(Gate* gate, const Part* part, Section section, const char* bytes, Units* complete,
                            Error* error) {
    uint64_t end = section.offset + section.length;
    for (uint64_t from = section.offset, to; from < end; from = to + DOWNLOAD_BLOCK) {
        to = from;
        while (to < end && !has_arrived(gate, to)) {
            to = MIN(to + DOWNLOAD_BLOCK, end);
        }
        if (to == from) {
            continue;
        }
        if (!write_at(gate->download.file, bytes + (from - section.offset), to - from, from)) {
            return fail_system(error, "cannot keep the download");
        }
        note_arrival(gate, part, (Section){ from, to - from }, complete);
    }
    return true;
}

/* Neighbours are marked together, because each mark wakes all readers. */
static bool release(Gate* gate, const Part* part, const Units* complete, Error* error) {
    Section run = { 0 };
    for (size_t i = 0; i < complete->count; i++) {
        uint64_t number = complete->numbers[i];
        if (!part_check_settle(part->check, number, gate->download.file, part->start, error)) {
            return false;
        }
        Section unit = part_check_unit(part->check, number);
        if (run.length == 0) {
            run.offset = part->start + unit.offset;
        }
        run.length += unit.length;
        if (i + 1 == complete->count || complete->numbers[i + 1] != number + 1) {
            pthread_mutex_lock(&gate->lock);
            mark_present(gate, run);
            pthread_mutex_unlock(&gate->lock);
            run.length = 0;
        }
    }
    return true;
}

static bool put_in_part(Gate* gate, const Part* part, Section section, const char* bytes, Error* error) {
    Units complete = { 0 };
    pthread_mutex_lock(&gate->lock);
    bool ok = keep_new_blocks(gate, part, section, bytes, &complete, error);
    pthread_mutex_unlock(&gate->lock);
    if (ok) {
        ok = release(gate, part, &complete, error);
    }
    free(complete.numbers);
    return ok;
}

static uint64_t end_of(const Part* part) {
    return part->start + part->check->part->size;
}

/* An image has a part for each thread, and its head may have as many pieces as pages. */
static const Part* first_part_beyond(const Gate* gate, uint64_t offset) {
    size_t low = 0, high = gate->part_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (end_of(&gate->parts[middle]) <= offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return &gate->parts[low];
}

bool gate_put(Gate* gate, Section section, const char* bytes, Error* error) {
    uint64_t end = section.offset + section.length;
    const Part* last = gate->parts + gate->part_count;
    for (const Part* part = first_part_beyond(gate, section.offset); part < last && part->start < end; part++) {
        uint64_t from = MAX(section.offset, part->start);
        uint64_t to = MIN(end, end_of(part));
        if (from < to
            && !put_in_part(gate, part, (Section){ from, to - from }, bytes + (from - section.offset), error)) {
            return false;
        }
    }
    return true;
}

static bool is_missing(const Gate* gate, uint64_t block) {
    return isclr(gate->has_arrived, block) && gate->download.progress->blocks[block] == BLOCK_MISSING;
}

Section gate_missing(Gate* gate, Section section) {
    uint64_t first = section.offset / DOWNLOAD_BLOCK;
    uint64_t end = howmany(section.offset + section.length, DOWNLOAD_BLOCK);
    pthread_mutex_lock(&gate->lock);
    while (first < end && !is_missing(gate, first)) {
        first++;
    }
    while (first < end && !is_missing(gate, end - 1)) {
        end--;
    }
    pthread_mutex_unlock(&gate->lock);
    return (Section){ first * DOWNLOAD_BLOCK, (end - first) * DOWNLOAD_BLOCK };
}

void gate_await_all(Gate* gate) {
    pthread_mutex_lock(&gate->lock);
    while (gate->absent > 0) {
        pthread_cond_wait(&gate->all_present, &gate->lock);
    }
    pthread_mutex_unlock(&gate->lock);
}
