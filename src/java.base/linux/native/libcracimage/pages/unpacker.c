/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "crac_madvise.h"
#include "pages/page_stream.h"
#include "pages/unpacker.h"
#include "util/allocation.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/parallel.h"

/* What one thread takes on at a time. */
#define TASK_SIZE HUGE_PAGE_BYTES

/* A page is present as soon as any of it is written, so it is filled whole. */
static uint64_t unit_of(const PageSource* source) {
    return MAX(source->unit, PAGE_BYTES);
}

bool unpacker_open(Unpacker* unpacker, PageSource* source, int target, Error* error) {
    *unpacker = (Unpacker){ .source = source, .target = target };
    if (source == NULL) {
        return false;
    }
    unpacker->done = allocate(howmany(source->size, unit_of(source)) * sizeof(*unpacker->done));
    if (ftruncate(target, (off_t) source->size) != 0) {
        return fail_system(error, "cannot unpack %s", source->name);
    }
    return true;
}

void Unpacker_cleanup(Unpacker* unpacker) {
    PageSource_cleanup(&unpacker->source);
    free(unpacker->done);
}

static void mark_done(Unpacker* unpacker, uint64_t first, uint64_t count) {
    for (uint64_t i = 0; i < count; i++) {
        unpacker->done[first + i] = true;
    }
}

static bool fill_units(Unpacker* unpacker, uint64_t first, uint64_t count, bool dense, Error* error) {
    const PageSource* source = unpacker->source;
    char bytes[PAGES_BATCH];
    uint64_t offset = first * unit_of(source);
    size_t length = MIN(count * unit_of(source), source->size - offset);
    if (!source->read(source, (Section){ offset, length }, bytes, error)) {
        return false;
    }
    if (!(dense ? write_at(unpacker->target, bytes, length, offset)
                : write_sparse_at(unpacker->target, bytes, length, offset))) {
        return fail_system(error, "cannot unpack %s", source->name);
    }
    mark_done(unpacker, first, count);
    return true;
}

bool unpacker_fill(Unpacker* unpacker, Section section, Error* error) {
    const PageSource* source = unpacker->source;
    uint64_t end = howmany(MIN(section.offset + section.length, source->size), unit_of(source));
    for (uint64_t first = section.offset / unit_of(source); first < end;) {
        uint64_t count = 0;
        while (first + count < end && count < PAGES_BATCH / unit_of(source) && !unpacker->done[first + count]) {
            count++;
        }
        if (count > 0 && !fill_units(unpacker, first, count, false, error)) {
            return false;
        }
        first += MAX(count, 1);
    }
    return true;
}

void unpacker_skip(Unpacker* unpacker, Section section) {
    uint64_t unit = unit_of(unpacker->source);
    uint64_t first = section.offset / unit;
    uint64_t end = howmany(MIN(section.offset + section.length, unpacker->source->size), unit);
    mark_done(unpacker, first, MAX(first, end) - first);
}

bool unpacker_fill_page(Unpacker* unpacker, uint64_t offset, Error* error) {
    const PageSource* source = unpacker->source;
    if (offset < source->size) {
        return fill_units(unpacker, offset / unit_of(source), 1, true, error);
    }
    return fail_as(error, ERROR_DAMAGED, "the image is damaged: %s is too short", source->name);
}

typedef struct {
    Unpacker* unpacker;
    Section* tasks;
    char* view; /* a mapping of the target, while it has huge pages */
    atomic_bool has_huge_pages;
} Filling;

static bool is_mostly_data(const PageSource* source, Section task) {
    uint64_t zeros = 0, end = task.offset + task.length;
    for (uint64_t offset = task.offset, next; offset < end; offset = next) {
        Piece piece = source->piece_at(source, offset);
        next = MIN(piece.offset + piece.length, end);
        zeros += piece.stored == 0 ? next - offset : 0;
    }
    return zeros <= task.length / 8;
}

/*
 * Allocating small pages costs more than decompressing does, and writes to one file take turns.
 * MADV_COLLAPSE gives a huge page whatever the setting for shared memory is, around any page that exists.
 */
static bool make_huge_page(Filling* filling, uint64_t offset) {
    if (filling->has_huge_pages
        && (fallocate(filling->unpacker->target, 0, (off_t) offset, PAGE_BYTES) != 0
            || madvise(filling->view + offset, TASK_SIZE, MADV_COLLAPSE) != 0)) {
        filling->has_huge_pages = errno == EAGAIN;
        return false;
    }
    return filling->has_huge_pages;
}

static bool fill_task(size_t number, void* context, Error* error) {
    Filling* filling = context;
    const PageSource* source = filling->unpacker->source;
    Section task = filling->tasks[number];
    if (task.length < TASK_SIZE || !is_mostly_data(source, task) || !make_huge_page(filling, task.offset)) {
        return unpacker_fill(filling->unpacker, task, error);
    }
    for (uint64_t offset = task.offset; offset < task.offset + task.length; offset += PAGES_BATCH) {
        if (!source->read(source, (Section){ offset, PAGES_BATCH }, filling->view + offset, error)) {
            return false;
        }
    }
    mark_done(filling->unpacker, task.offset / unit_of(source), task.length / unit_of(source));
    return true;
}

bool unpacker_fill_parallel(Unpacker* unpacker, const Section* sections, size_t count, Error* error) {
    /* Only a file in memory has seals. A huge page needs an aligned address. */
    size_t room_size = unpacker->source->size + TASK_SIZE;
    char* room = fcntl(unpacker->target, F_GET_SEALS) < 0
                     ? MAP_FAILED
                     : mmap(NULL, room_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    Filling filling = { .unpacker = unpacker, .view = (char*) roundup((uintptr_t) room, TASK_SIZE) };
    filling.has_huge_pages = room != MAP_FAILED
                             && mmap(filling.view, unpacker->source->size, PROT_READ | PROT_WRITE,
                                     MAP_SHARED | MAP_FIXED, unpacker->target, 0)
                                    != MAP_FAILED;
    size_t task_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t end = MIN(sections[i].offset + sections[i].length, unpacker->source->size);
        for (uint64_t offset = sections[i].offset, length; offset < end; offset += length) {
            length = MIN(TASK_SIZE - offset % TASK_SIZE, end - offset);
            *APPEND(filling.tasks, task_count) = (Section){ offset, length };
        }
    }
    bool ok = parallel_run(task_count, fill_task, &filling, error);
    if (room != MAP_FAILED) {
        munmap(room, room_size);
    }
    free(filling.tasks);
    return ok;
}
