/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>

#include "cracimage.h"
#include "image/manifest.h"
#include "image/process_plan.h"
#include "image/working_set.h"
#include "restore/plan.h"
#include "restorer/extents.h"
#include "util/allocation.h"

/* Below this a copy is cheaper than a mapping and its faults. */
#define LEAST_MAPPED (16 << 10)
/* A shorter hole is mapped along with the data around it, which saves two mappings. */
#define LEAST_HOLE (256 << 10)
/* Each costs up to two of the 65,530 mappings that a process may have. */
#define MOST_MAPPED 8192

typedef struct {
    Extents extents;
    const RestorePlan* plan;
    bool is_executable, maps_holes;
    size_t mapped_count;
    size_t passed; /* the sections of the first pages that lie behind */
    uint64_t passed_bytes;
} Choice;

static bool may_map(const Choice* choice, const PlannedMapping* mapping) {
    /* A private mapping of a file gets no huge pages. */
    if ((mapping->flags & (MAP_GROWSDOWN | MAP_HUGETLB | MAP_LOCKED)) || (mapping->advice >> MADV_HUGEPAGE & 1)) {
        return false;
    }
    return choice->plan->maps_memory && (choice->is_executable || !(mapping->protection & PROT_EXEC));
}

/* Whether one mapping of the file can show both. */
static bool can_join(const Choice* choice, const PlannedPiece* first, const PlannedPiece* second, const Range* range) {
    uint64_t gap = second->address - (first->address + first->length);
    if (second->address >= range->end || second->address - first->address != second->offset - first->offset) {
        return false;
    }
    if (choice->maps_holes) {
        return gap < LEAST_HOLE;
    }
    return gap == 0 && !second->is_hole;
}

static void add_start(Choice* choice, ImageExtent* rest, uint64_t length, uint64_t offset, ExtentKind kind) {
    *APPEND(choice->extents.all, choice->extents.count) = (ImageExtent){ rest->address, length, offset, kind };
    *rest = (ImageExtent){ rest->address + length, rest->length - length, rest->offset + length, rest->kind };
}

/* Takes from the first pages what they have. */
static void add(Choice* choice, const PlannedPiece* first, const PlannedPiece* last, ExtentKind kind) {
    ImageExtent rest = { first->address, last->address + last->length - first->address, first->offset, kind };
    const FirstPages* pages = &choice->plan->first_pages;
    /* The pieces come in the order of the file. */
    while (choice->passed < pages->count
           && pages->sections[choice->passed].offset + pages->sections[choice->passed].length <= rest.offset) {
        choice->passed_bytes += pages->sections[choice->passed++].length;
    }
    uint64_t stored = pages->start + choice->passed_bytes;
    for (const Section* each = pages->sections + choice->passed;
         each < pages->sections + pages->count && rest.length > 0; stored += each++->length) {
        if (each->offset > rest.offset) {
            add_start(choice, &rest, MIN(rest.length, each->offset - rest.offset), rest.offset, kind);
        }
        if (rest.length > 0 && each->offset + each->length > rest.offset) {
            uint64_t skipped = rest.offset - each->offset;
            add_start(choice, &rest, MIN(rest.length, each->length - skipped), stored + skipped, EXTENT_FIRST);
        }
    }
    if (rest.length > 0) {
        add_start(choice, &rest, rest.length, rest.offset, kind);
    }
}

/* Returns the last piece that it has taken. */
static const PlannedPiece* add_next(Choice* choice, const PlannedMapping* mapping, const PlannedPiece* first,
                                    const PlannedPiece* end) {
    const Range* range = manifest_range_at(image_manifest(choice->plan->image), first->address);
    const PlannedPiece* last = first;
    if (range_is_mapped(range) && may_map(choice, mapping) && !first->is_hole) {
        while (last + 1 < end && can_join(choice, last, last + 1, range)) {
            last++;
        }
        /* To copy a small one would take a request to the disk. */
        uint64_t least = choice->plan->first_pages.count > 0 ? 0 : LEAST_MAPPED;
        if (last->address + last->length - first->address >= least && choice->mapped_count++ < MOST_MAPPED) {
            add(choice, first, last, pages_are_lazy(range, choice->plan->laziness) ? EXTENT_LAZY : EXTENT_MAPPED);
            return last;
        }
    }
    add(choice, first, first, EXTENT_READ);
    return first;
}

Extents extents_choose(const ProcessPlan* process, const RestorePlan* plan, int memory_file) {
    struct statfs system;
    bool is_known = fstatfs(memory_file, &system) == 0;
    Choice choice = {
        .extents.first = allocate((process->mapping_count + 1) * sizeof(size_t)),
        .plan = plan,
        .is_executable = is_known && !(system.f_flags & ST_NOEXEC),
        /* A fault in a hole of a tmpfs file takes a block, and gives SIGBUS if none is left. */
        .maps_holes = is_known && !(system.f_type == TMPFS_MAGIC && system.f_blocks != 0),
    };
    for (size_t i = 0; i < process->mapping_count; i++) {
        const PlannedMapping* mapping = &process->mappings[i];
        const PlannedPiece* end = process->pieces + mapping->first_piece + mapping->piece_count;
        for (const PlannedPiece* piece = end - mapping->piece_count; piece < end; piece++) {
            piece = add_next(&choice, mapping, piece, end);
        }
        choice.extents.first[i + 1] = choice.extents.count;
    }
    return choice.extents;
}
