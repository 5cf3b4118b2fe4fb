/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "parallel.h"
#include "problem.h"
#include "progress.h"
#include "unpacker.h"

/* What one thread takes on at a time: a huge page. */
#define TASK_SIZE (2 << 20)

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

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

static void mark_done(Unpacker* unpacker, uint64_t first, uint64_t count) {
    for (uint64_t i = 0; i < count; i++) {
        unpacker->done[first + i] = true;
    }
    progress_advance(unpacker->packed.offsets[first + count] - unpacker->packed.offsets[first]);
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
    mark_done(unpacker, first, count);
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
    char* view;             /* a mapping of the target, while it has huge pages */
    atomic_bool has_huge_pages;
} Filling;

static bool is_mostly_data(const PackedFile* packed, uint64_t first, uint64_t count) {
    uint64_t zeros = 0;
    for (uint64_t i = 0; i < count; i++) {
        zeros += packed->index[first + i].stored == 0;
    }
    return zeros <= count / 8;
}

/*
 * Allocating small pages costs more than decompressing does, and writes to one file take turns.
 * MADV_COLLAPSE gives a huge page whatever the setting for shared memory is, around any page that exists.
 */
static bool make_huge_page(Filling* filling, uint64_t offset) {
    if (filling->has_huge_pages && (fallocate(filling->unpacker->target, 0, (off_t) offset, PAGE_BYTES) != 0
                                    || madvise(filling->view + offset, TASK_SIZE, MADV_COLLAPSE) != 0)) {
        filling->has_huge_pages = errno == EAGAIN;
        return false;
    }
    return filling->has_huge_pages;
}

static bool fill_task(size_t number, void* context) {
    Filling* filling = context;
    const PackedFile* packed = &filling->unpacker->packed;
    Section task = filling->tasks[number];
    uint64_t first = task.offset / packed->chunk_size, count = TASK_SIZE / packed->chunk_size;
    if (task.length < TASK_SIZE || !is_mostly_data(packed, first, count) || !make_huge_page(filling, task.offset)) {
        return unpacker_fill(filling->unpacker, task);
    }
    for (uint64_t chunk = first, step = PACKED_MAX_CHUNK / packed->chunk_size; chunk < first + count; chunk += step) {
        if (!packed_read(packed, chunk, step, filling->view + chunk * packed->chunk_size)) {
            return false;
        }
    }
    mark_done(filling->unpacker, first, count);
    return true;
}

bool unpacker_fill_parallel(Unpacker* unpacker, const Section* sections, size_t count) {
    /* Only a file in memory has seals. A huge page needs an aligned address. */
    size_t room_size = unpacker->packed.size + TASK_SIZE;
    char* room = fcntl(unpacker->target, F_GET_SEALS) < 0
        ? MAP_FAILED : mmap(NULL, room_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    Filling filling = { .unpacker = unpacker, .view = (char*) roundup((uintptr_t) room, TASK_SIZE) };
    filling.has_huge_pages = room != MAP_FAILED && mmap(filling.view, unpacker->packed.size, PROT_READ | PROT_WRITE,
                                                        MAP_SHARED | MAP_FIXED, unpacker->target, 0) != MAP_FAILED;
    size_t task_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t end = MIN(sections[i].offset + sections[i].length, unpacker->packed.size);
        for (uint64_t offset = sections[i].offset, length; offset < end; offset += length) {
            length = MIN(TASK_SIZE - offset % TASK_SIZE, end - offset);
            *APPEND(filling.tasks, task_count) = (Section) { offset, length };
        }
    }
    bool ok = parallel_run(task_count, fill_task, &filling);
    if (room != MAP_FAILED) {
        munmap(room, room_size);
    }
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
