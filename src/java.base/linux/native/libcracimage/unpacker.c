/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "parallel.h"
#include "problem.h"
#include "progress.h"
#include "unpacker.h"

/* What one thread takes on at a time. */
#define TASK_SIZE (1 << 20)

bool unpacker_open(Unpacker* unpacker, int generation, const char* part, int target) {
    *unpacker = (Unpacker) { .target = target };
    if (!packed_open(&unpacker->packed, openat(generation, part, O_RDONLY | O_CLOEXEC), part)) {
        return false;
    }
    unpacker->done = allocate(unpacker->packed.count * sizeof(*unpacker->done));
    return target < 0 || ftruncate(target, (off_t) unpacker->packed.size) == 0
        || system_problem("cannot unpack %s", part);
}

void unpacker_close(Unpacker* unpacker) {
    packed_close(&unpacker->packed);
    free(unpacker->done);
}

static bool fill_chunks(Unpacker* unpacker, uint64_t first, uint64_t count, bool dense) {
    const PackedFile* packed = &unpacker->packed;
    char bytes[PACKED_MAX_CHUNK];
    size_t length = packed_length(packed, first, count);
    uint64_t offset = first * packed->chunk_size;
    if (!packed_read(packed, first, count, bytes)) {
        return false;
    }
    if (unpacker->target >= 0 && !(dense ? write_at(unpacker->target, bytes, length, offset)
                                         : write_sparse_at(unpacker->target, bytes, length, offset))) {
        return system_problem("cannot unpack %s", packed->name);
    }
    for (uint64_t i = 0; i < count; i++) {
        unpacker->done[first + i] = true;
    }
    progress_advance(packed->offsets[first + count] - packed->offsets[first]);
    return true;
}

bool unpacker_fill(Unpacker* unpacker, Section section) {
    const PackedFile* packed = &unpacker->packed;
    uint64_t end = MIN(howmany(section.offset + section.length, packed->chunk_size), packed->count);
    for (uint64_t first = section.offset / packed->chunk_size; first < end; ) {
        uint64_t count = 0;
        while (first + count < end && count < PACKED_MAX_CHUNK / packed->chunk_size && !unpacker->done[first + count]) {
            count++;
        }
        if (count > 0 && !fill_chunks(unpacker, first, count, false)) {
            return false;
        }
        first += MAX(count, 1);
    }
    return true;
}

bool unpacker_fill_page(Unpacker* unpacker, uint64_t offset) {
    return offset < unpacker->packed.size ? fill_chunks(unpacker, offset / unpacker->packed.chunk_size, 1, true)
                                          : problem("the image is damaged: %s is too short", unpacker->packed.name);
}

typedef struct {
    Unpacker* unpacker;
    Section* tasks;
} Filling;

static bool fill_task(size_t number, void* context) {
    Filling* filling = context;
    return unpacker_fill(filling->unpacker, filling->tasks[number]);
}

bool unpacker_fill_parallel(Unpacker* unpacker, const Section* sections, size_t count) {
    Filling filling = { unpacker, NULL };
    size_t task_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t end = MIN(sections[i].offset + sections[i].length, unpacker->packed.size);
        for (uint64_t offset = sections[i].offset, length; offset < end; offset += length) {
            length = MIN(TASK_SIZE - offset % TASK_SIZE, end - offset);
            *APPEND(filling.tasks, task_count) = (Section) { offset, length };
        }
    }
    bool ok = parallel_run(task_count, fill_task, &filling);
    free(filling.tasks);
    return ok;
}

bool unpack_part(int generation, const char* part, int target) {
    Unpacker unpacker;
    bool ok = unpacker_open(&unpacker, generation, part, target)
           && unpacker_fill_parallel(&unpacker, &(Section) { 0, unpacker.packed.size }, 1);
    unpacker_close(&unpacker);
    return ok;
}
