/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <linux/userfaultfd.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "image/process_plan.h"
#include "restorer/address_space.h"
#include "restorer/cpu.h"
#include "restorer/extents.h"
#include "restorer/script.h"

/* Older headers lack these. A kernel that lacks the first takes the address as a wish. */
#define NO_REPLACING  0x100000
#define DROPPABLE     0x08
#define INSTALL_GUARD 102

/* This program's stack must be able to grow. */
#define STACK_ROOM (16 << 20)

/* The kernel reads less than 2 GiB at a time. */
#define READ_LIMIT (1 << 30)

static const ImageExtent* first_extent(const AddressSpace* space, size_t index) {
    return space->extents.all + space->extents.first[index];
}

static bool is_read(const ImageExtent* extent) {
    return extent->kind == EXTENT_READ || extent->kind == EXTENT_FIRST;
}

static bool has_reads(const AddressSpace* space, size_t index) {
    for (const ImageExtent* extent = first_extent(space, index); extent < first_extent(space, index + 1); extent++) {
        if (is_read(extent)) {
            return true;
        }
    }
    return false;
}

static uint32_t first_protection(const AddressSpace* space, size_t index) {
    uint32_t protection = space->plan->mappings[index].protection;
    return has_reads(space, index) ? (protection | PROT_WRITE) & ~(uint32_t) CPU_PROTECTION_AFTER_FILL : protection;
}

static void advise(Script* script, const PlannedMapping* mapping, uint64_t which) {
    for (uint64_t advice = 0; (mapping->advice & which) >> advice != 0; advice++) {
        /* A program cannot tell that a kernel lacks these. */
        bool is_optional = advice == MADV_HUGEPAGE || advice == MADV_NOHUGEPAGE || advice == MADV_MERGEABLE;
        if ((mapping->advice & which) >> advice & 1) {
            script_call(script, (Call){ SYS_madvise,
                                        { mapping->start, mapping->end - mapping->start, advice },
                                        is_optional ? OPTIONAL : 0,
                                        NULL,
                                        FOR_MEMORY });
        }
    }
}

static void read_extent(const AddressSpace* space, const ImageExtent* extent, Script* script) {
    const int fd = extent->kind == EXTENT_FIRST ? space->first_pages_file : space->memory_file;
    for (uint64_t done = 0; done < extent->length; done += READ_LIMIT) {
        uint64_t length = MIN(extent->length - done, READ_LIMIT);
        script_call(script, (Call){ SYS_pread64,
                                    { (uint64_t) fd, extent->address + done, length, extent->offset + done },
                                    (int64_t) length,
                                    NULL,
                                    FOR_CONTENT });
    }
}

static void fill(const AddressSpace* space, size_t index, Script* script) {
    const PlannedMapping* mapping = &space->plan->mappings[index];
    const uint64_t length = mapping->end - mapping->start;
    const ImageExtent* const end = first_extent(space, index + 1);
    if (mapping->is_droppable) {
        /* An older kernel refuses, and then the plain mapping stays. */
        script_call(script, (Call){ SYS_mmap,
                                    { mapping->start, length, mapping->protection,
                                      DROPPABLE | MAP_ANONYMOUS | MAP_FIXED, (uint64_t) -1 },
                                    OPTIONAL,
                                    NULL,
                                    FOR_MEMORY });
    }
    /* These decide on the size of the pages that are read next. */
    const uint64_t about_size = 1 << MADV_HUGEPAGE | 1 << MADV_NOHUGEPAGE;
    advise(script, mapping, about_size);
    for (const ImageExtent* extent = first_extent(space, index); extent < end; extent++) {
        if (is_read(extent)) {
            read_extent(space, extent, script);
        }
    }
    if (first_protection(space, index) != mapping->protection) {
        script_call(script,
                    (Call){ SYS_mprotect, { mapping->start, length, mapping->protection }, 0, NULL, FOR_MEMORY });
    }
    const uint64_t flags = MAP_PRIVATE | MAP_FIXED | (mapping->flags & MAP_NORESERVE);
    for (const ImageExtent* extent = first_extent(space, index); extent < end; extent++) {
        if (!is_read(extent)) {
            script_call(script, (Call){ SYS_mmap,
                                        { extent->address, extent->length, mapping->protection, flags,
                                          (uint64_t) space->memory_file, extent->offset },
                                        0,
                                        NULL,
                                        FOR_MEMORY });
        }
    }
    advise(script, mapping, ~about_size);
}

static bool is_near_stack(const PlannedMapping* mapping) {
    const uint64_t stack = getauxval(AT_EXECFN);
    return mapping->start < stack + STACK_ROOM && mapping->end > stack - STACK_ROOM;
}

void address_space_try(AddressSpace* space, size_t index, int fd, Script* at_once) {
    const PlannedMapping* mapping = &space->plan->mappings[index];
    if (is_near_stack(mapping)) {
        return;
    }
    const size_t length = mapping->end - mapping->start;
    void* place = mmap((void*) mapping->start, length, (int) first_protection(space, index),
                       (int) mapping->flags | NO_REPLACING, fd, (off_t) mapping->offset);
    if (ADDRESS(place) == mapping->start) {
        space->is_put[index] = true;
        fill(space, index, at_once);
    } else if (place != MAP_FAILED) {
        munmap(place, length);
    }
}

void address_space_list(const AddressSpace* space, size_t index, int fd, Script* script) {
    const PlannedMapping* mapping = &space->plan->mappings[index];
    script_call(script, (Call){ SYS_mmap,
                                { mapping->start, mapping->end - mapping->start, first_protection(space, index),
                                  mapping->flags | MAP_FIXED, (uint64_t) fd, mapping->offset },
                                0,
                                NULL,
                                FOR_MEMORY });
    fill(space, index, script);
}

/* Returns the address up to which all is done. */
static uint64_t clear_below(Script* script, uint64_t from, uint64_t kept, uint64_t kept_end) {
    if (from < kept) {
        script_call(script, (Call){ SYS_munmap, { from, kept - from }, 0, NULL, FOR_MEMORY });
    }
    return MAX(from, kept_end);
}

void address_space_clear(const AddressSpace* space, const char* area, size_t size, uint64_t top, Script* script) {
    uint64_t done = 0;
    for (size_t i = 0; i <= space->plan->mapping_count; i++) {
        const PlannedMapping* last = &(PlannedMapping){ .start = top, .end = top };
        const PlannedMapping* mapping = i < space->plan->mapping_count ? &space->plan->mappings[i] : last;
        if (mapping != last && !space->is_put[i]) {
            continue;
        }
        if (done <= ADDRESS(area) && ADDRESS(area) < mapping->start) {
            done = clear_below(script, done, ADDRESS(area), ADDRESS(area) + size);
        }
        done = clear_below(script, done, mapping->start, mapping->end);
    }
}

static bool kernel_has_guards(void) {
    return madvise(NULL, 0, INSTALL_GUARD) == 0;
}

void address_space_finish(const AddressSpace* space, Script* script) {
    for (const ImageExtent* extent = space->extents.all; extent < space->extents.all + space->extents.count; extent++) {
        if (extent->kind == EXTENT_LAZY) {
            struct uffdio_register request = { { extent->address, extent->length }, UFFDIO_REGISTER_MODE_MISSING, 0 };
            uint64_t kept = ADDRESS(script_keep(script, &request, sizeof(request)));
            script_call(script,
                        (Call){ SYS_ioctl, { (uint64_t) space->faults, UFFDIO_REGISTER, kept }, 0, NULL, FOR_MEMORY });
        }
    }
    const PlannedGuard* guards = space->plan->guards;
    const bool has_guards = space->plan->guard_count > 0 && kernel_has_guards();
    for (const PlannedGuard* guard = guards; guard < guards + space->plan->guard_count; guard++) {
        /* An older kernel gives the same signal, for the price of more mappings. */
        script_call(script, (Call){ has_guards ? SYS_madvise : SYS_mprotect,
                                    { guard->start, guard->end - guard->start, has_guards ? INSTALL_GUARD : PROT_NONE },
                                    0,
                                    NULL,
                                    FOR_MEMORY });
    }
}
