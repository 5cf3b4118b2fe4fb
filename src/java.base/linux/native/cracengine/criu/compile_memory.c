/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <linux/memfd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "criu/compilation.h"
#include "criu/dump_file.h"
#include "criu/dumped_memory.h"
#include "dump.pb-c.h"
#include "image/manifest.h"
#include "image/process_plan.h"
#include "pages/page_stream.h"
#include "restorer/vdso.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"

/* The bits in which CRIU says what an area is. */
enum {
    AREA_ORDINARY = 1 << 0,
    AREA_STACK = 1 << 1,
    AREA_VSYSCALL = 1 << 2,
    AREA_VDSO = 1 << 3,
    AREA_HEAP = 1 << 5,
    AREA_PRIVATE_FILE = 1 << 6,
    AREA_SHARED_FILE = 1 << 7,
    AREA_SHARED = 1 << 8,
    AREA_PRIVATE = 1 << 9,
    AREA_VDSO_DATA = 1 << 12,
    AREA_AIO = 1 << 13,
    AREA_MEMFD = 1 << 14,
    AREA_DROPPABLE = 1 << 26,
    AREA_KNOWN = AREA_ORDINARY | AREA_STACK | AREA_HEAP | AREA_PRIVATE_FILE | AREA_SHARED_FILE | AREA_SHARED
                 | AREA_PRIVATE | AREA_MEMFD | AREA_DROPPABLE,
};

#define HUGE_SIZE_BITS ((uint32_t) MFD_HUGE_MASK << MFD_HUGE_SHIFT)

/* A part of the image, which is gone through in the order of its addresses. */
typedef struct {
    PageSource* source;
    const Extent* extent;
    const Extent* no_extent;
    Piece alike; /* the last run of data or of holes that was looked up */
} Reader;

static bool open_reader(Reader* reader, const Compilation* job, const DumpedMemory* memory, const char* part,
                        Error* error) {
    *reader = (Reader){ .extent = memory->extents, .no_extent = memory->extents + memory->extent_count };
    reader->source = plain_source(openat(job->generation, part, O_RDONLY | O_CLOEXEC), part, error);
    return reader->source != NULL;
}

static void Reader_cleanup(Reader* reader) {
    PageSource_cleanup(&reader->source);
}

/* A file system's blocks can be smaller than a page. */
static Piece whole_pages_alike(const PageSource* source, uint64_t offset) {
    Piece piece = pages_by_holes(source, offset);
    if (piece.stored == 0 && piece.length >= PAGE_BYTES) {
        return (Piece){ offset, piece.length / PAGE_BYTES * PAGE_BYTES, 0 };
    }
    uint64_t length = roundup(MAX(piece.length, 1), PAGE_BYTES);
    return (Piece){ offset, length, length };
}

static void add_pieces(ProcessPlan* plan, Reader* reader, uint64_t address, uint64_t end, bool with_holes) {
    while (reader->extent < reader->no_extent && MAX(address, reader->extent->address) < end) {
        const Extent* extent = reader->extent;
        address = MAX(address, extent->address);
        if (address >= extent->address + extent->length) {
            reader->extent++;
            continue;
        }
        uint64_t offset = extent->offset + (address - extent->address);
        if (offset >= reader->alike.offset + reader->alike.length) {
            reader->alike = whole_pages_alike(reader->source, offset);
        }
        uint64_t length = MIN(MIN(end, extent->address + extent->length) - address,
                              reader->alike.offset + reader->alike.length - offset);
        bool is_hole = reader->alike.stored == 0;
        if (with_holes || !is_hole) {
            *APPEND(plan->pieces, plan->piece_count) = (PlannedPiece){ address, length, offset, is_hole };
        }
        address += length;
    }
}

/* No piece crosses the bounds of a range, so that it has one policy. */
static void add_content(Compilation* job, Reader* reader, PlannedMapping* mapping) {
    const Manifest* manifest = job->manifest;
    bool with_holes = mapping->source != MAPS_NOTHING;
    mapping->first_piece = (uint32_t) job->plan.piece_count;
    uint64_t address = mapping->start;
    for (const Range* range = manifest->ranges; range < manifest->ranges + manifest->range_count; range++) {
        const uint64_t bounds[] = { range->start, range->end };
        for (size_t i = 0; i < COUNT(bounds); i++) {
            if (address < bounds[i] && bounds[i] < mapping->end) {
                add_pieces(&job->plan, reader, address, bounds[i], with_holes);
                address = bounds[i];
            }
        }
    }
    add_pieces(&job->plan, reader, address, mapping->end, with_holes);
    mapping->piece_count = (uint32_t) job->plan.piece_count - mapping->first_piece;
}

static bool add_shared(Compilation* job, PlannedShared shared, uint64_t content, Error* error) {
    ProcessPlan* plan = &job->plan;
    shared.first_piece = (uint32_t) plan->piece_count;
    if (shared.size > 0) {
        SCOPED(DumpFile) pagemap = dump_file_open(job->generation, "pagemap-shmem-%" PRIu64 ".img", content);
        DumpedMemory memory = { 0 };
        OWNED char* part = dumped_memory_read_extents(&memory, &pagemap, error);
        SCOPED(Reader) reader = { 0 };
        if (part == NULL || !open_reader(&reader, job, &memory, part, error)) {
            return false;
        }
        add_pieces(plan, &reader, 0, UINT64_MAX, false);
        shared.part_at = process_plan_add_text(plan, part);
        free(memory.extents);
    }
    shared.piece_count = (uint32_t) plan->piece_count - shared.first_piece;
    *APPEND(plan->shared, plan->shared_count) = shared;
    return true;
}

static bool add_memfds(Compilation* job, Error* error) {
    SCOPED(DumpFile) list = dump_file_open(job->generation, "memfd.img");
    for (const DumpedMemfd* memfd; (memfd = dump_file_next(&list, &dumped_memfd__descriptor)) != NULL;) {
        PlannedShared shared = {
            .size = memfd->size,
            .name_at = process_plan_add_text(&job->plan, memfd->name),
            .flags = memfd->huge_flags,
            .seals = memfd->seals,
        };
        *APPEND(job->memfd_ids, job->memfd_count) = memfd->id;
        if (!add_shared(job, shared, memfd->content, error)) {
            return false;
        }
    }
    return dump_file_check_end(&list, error);
}

/* Several areas can show the same shared anonymous memory. */
static bool link_anonymous(Compilation* job, const DumpedSpace* space, size_t index, PlannedMapping* mapping,
                           Error* error) {
    const DumpedArea* area = space->areas[index];
    mapping->source = MAPS_SHARED_MEMORY;
    mapping->flags &= ~(MAP_ANONYMOUS | MAP_HUGETLB | HUGE_SIZE_BITS);
    PlannedShared shared = { .flags = area->flags & MAP_HUGETLB ? MFD_HUGETLB | (area->flags & HUGE_SIZE_BITS) : 0 };
    for (size_t i = 0; i < space->n_areas; i++) {
        const DumpedArea* other = space->areas[i];
        if (!(other->status & AREA_SHARED) || (other->status & AREA_MEMFD) || other->source != area->source) {
            continue;
        }
        for (const PlannedMapping* earlier = job->plan.mappings; i < index && earlier < mapping; earlier++) {
            if (earlier->start == other->start) {
                mapping->shared = earlier->shared;
                return true;
            }
        }
        shared.size = MAX(shared.size, other->offset + other->end - other->start);
    }
    mapping->shared = (uint32_t) job->plan.shared_count;
    return add_shared(job, shared, area->source, error);
}

static bool link_file(Compilation* job, const DumpedArea* area, PlannedMapping* mapping, Error* error) {
    const DumpedFile* file = compilation_file(job, area->source);
    if (file->memfd != NULL) {
        mapping->source = MAPS_SHARED_MEMORY;
        mapping->shared = compilation_memfd(job, file->memfd);
        mapping->flags &= ~(MAP_ANONYMOUS | MAP_HUGETLB | HUGE_SIZE_BITS);
        return true;
    }
    if (file->named == NULL) {
        return fail(error, "CRIU has not saved the file that is mapped at 0x%" PRIx64, area->start);
    }
    const PlannedMapping* last = mapping > job->plan.mappings ? mapping - 1 : NULL;
    bool is_same = last != NULL && strcmp(job->plan.bytes + last->path_at, file->named->path) == 0;
    bool is_written = (area->flags & MAP_SHARED) && (area->protection & PROT_WRITE);
    mapping->source = MAPS_FILE;
    mapping->path_at = is_same ? last->path_at : process_plan_add_text(&job->plan, file->named->path);
    mapping->open_flags = is_written ? O_RDWR : area->open_flags & O_ACCMODE;
    return true;
}

static bool add_mapping(Compilation* job, const DumpedSpace* space, size_t index, Reader* reader, Error* error) {
    const DumpedArea* area = space->areas[index];
    if (area->status & ~AREA_KNOWN) {
        return fail(error, "the JVM maps %s at 0x%" PRIx64 ", which no image can hold; release it in a Resource",
                    area->status & AREA_AIO ? "a ring for asynchronous I/O" : "a special kind of memory", area->start);
    }
    PlannedMapping* mapping = APPEND(job->plan.mappings, job->plan.mapping_count);
    *mapping = (PlannedMapping){
        .start = area->start,
        .end = area->end,
        .offset = area->status & AREA_PRIVATE ? 0 : area->offset,
        .advice = area->advice,
        .protection = area->protection,
        .flags = area->flags,
        .is_droppable = (area->status & AREA_DROPPABLE) != 0,
    };
    if (area->status & (AREA_PRIVATE_FILE | AREA_SHARED_FILE | AREA_MEMFD)) {
        if (!link_file(job, area, mapping, error)) {
            return false;
        }
    } else if ((area->status & AREA_SHARED) && !link_anonymous(job, space, index, mapping, error)) {
        return false;
    }
    add_content(job, reader, mapping);
    return true;
}

static void add_to_vdso(Compilation* job, const DumpedArea* area) {
    PlannedVdso* vdso = &job->plan.process->vdso;
    vdso->start = vdso->start != 0 ? vdso->start : area->start;
    vdso->end = area->end;
    if (area->status & AREA_VDSO) {
        Section code = dumped_memory_at(job->memory, area->start);
        vdso->code = area->start;
        vdso->code_length = (uint32_t) MIN(code.length, area->end - area->start);
        vdso->code_at = process_plan_add_bytes(&job->plan, job->memory->bytes + code.offset, vdso->code_length);
        /* This process has the same. */
        vdso_find_functions(vdso->functions);
    }
}

static bool is_left_by_restorer(const Manifest* manifest, const DumpedArea* area) {
    const Range* range = manifest_range_at(manifest, area->start);
    return range != NULL && strcmp(range->kind, CRAC_RESTORER_KIND) == 0 && area->end <= range->end;
}

static void add_layout(ProcessPlan* plan, const DumpedSpace* space) {
    PlannedProcess* process = plan->process;
    process->code_start = space->code_start;
    process->code_end = space->code_end;
    process->data_start = space->data_start;
    process->data_end = space->data_end;
    process->brk_start = space->brk_start;
    process->brk = space->brk;
    process->stack_start = space->stack_start;
    process->arguments_start = space->arguments_start;
    process->arguments_end = space->arguments_end;
    process->environment_start = space->environment_start;
    process->environment_end = space->environment_end;
    process->auxv_length = (uint32_t) (space->n_auxv * sizeof(*space->auxv));
    process->auxv_at = process_plan_add_bytes(plan, space->auxv, process->auxv_length);
    process->is_private = space->dumpable == 0;
    process->lacks_huge_pages = (uint32_t) space->lacks_huge_pages;
    for (size_t i = 0; i + 1 < space->n_guard_bounds; i += 2) {
        *APPEND(plan->guards, plan->guard_count) = (PlannedGuard){ space->guard_bounds[i], space->guard_bounds[i + 1] };
    }
}

bool compile_memory(Compilation* job, Error* error) {
    const DumpedSpace* space = dump_file_only(dump_file_open(job->generation, "mm-%" PRIu64 ".img", job->manifest->pid),
                                              &dumped_space__descriptor, error);
    SCOPED(Reader) reader = { 0 };
    if (space == NULL || !add_memfds(job, error)
        || !open_reader(&reader, job, job->memory, job->manifest->memory, error)) {
        return false;
    }
    add_layout(&job->plan, space);
    for (size_t i = 0; i < space->n_areas; i++) {
        const DumpedArea* area = space->areas[i];
        if ((area->status & AREA_VSYSCALL) || is_left_by_restorer(job->manifest, area)) {
            continue;
        }
        if (area->status & (AREA_VDSO | AREA_VDSO_DATA)) {
            add_to_vdso(job, area);
        } else if (!add_mapping(job, space, i, &reader, error)) {
            return false;
        }
    }
    return true;
}
