/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "criu/dump_file.h"
#include "criu/dumped_memory.h"
#include "dump.pb-c.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"

static void add_span(Manifest* manifest, const Range* owner, uint64_t length) {
    Range* last = manifest->span_count > 0 ? &manifest->spans[manifest->span_count - 1] : NULL;
    if (last == NULL || strcmp(last->kind, owner->kind) != 0 || strcmp(last->policy, owner->policy) != 0) {
        uint64_t offset = last != NULL ? last->end : 0;
        last = APPEND(manifest->spans, manifest->span_count);
        *last = *owner;
        last->start = last->end = offset;
    }
    last->end += length;
}

static void add_extent(DumpedMemory* memory, uint64_t address, uint64_t length) {
    Extent* last = memory->extent_count > 0 ? &memory->extents[memory->extent_count - 1] : NULL;
    if (last != NULL && last->address + last->length == address) {
        last->length += length;
    } else {
        *APPEND(memory->extents, memory->extent_count) = (Extent){ address, memory->size, length };
    }
    memory->size += length;
}

char* dumped_memory_read_extents(DumpedMemory* memory, DumpFile* pagemap, Error* error) {
    const PagesFile* head = dump_file_next(pagemap, &pages_file__descriptor);
    if (head == NULL) {
        fail(error, "CRIU has left no %s", pagemap->name);
        return NULL;
    }
    for (PagesEntry* entry; (entry = dump_file_next(pagemap, &pages_entry__descriptor)) != NULL;
         pages_entry__free_unpacked(entry, NULL)) {
        add_extent(memory, entry->address, entry->pages * PAGE_BYTES);
    }
    return dump_file_check_end(pagemap, error) ? pages_name(head->id) : NULL;
}

static void add_spans(const DumpedMemory* memory, Manifest* manifest) {
    static const Range OTHER = { 0, 0, "other", "copy" };
    const Range* range = manifest->ranges;
    const Range* no_range = range + manifest->range_count;
    for (const Extent* extent = memory->extents; extent < memory->extents + memory->extent_count; extent++) {
        uint64_t end = extent->address + extent->length;
        for (uint64_t address = extent->address, next; address < end; address = next) {
            while (range < no_range && range->end <= address) {
                range++;
            }
            bool inside = range < no_range && range->start <= address;
            next = range == no_range ? end : MIN(end, inside ? range->end : range->start);
            add_span(manifest, inside ? range : &OTHER, next - address);
        }
    }
}

bool dumped_memory_open(DumpedMemory* memory, Manifest* manifest, int generation, Error* error) {
    *memory = (DumpedMemory){ .fd = -1 };
    SCOPED(DumpFile) pagemap = dump_file_open(generation, "pagemap-%" PRIu64 ".img", manifest->pid);
    manifest->memory = dumped_memory_read_extents(memory, &pagemap, error);
    if (manifest->memory == NULL) {
        return false;
    }
    add_spans(memory, manifest);
    memory->fd = openat(generation, manifest->memory, O_RDWR | O_CLOEXEC);
    memory->bytes = mmap(NULL, memory->size, PROT_READ, MAP_SHARED, memory->fd, 0);
    if (memory->bytes == MAP_FAILED) {
        return fail_system(error, "cannot read %s", manifest->memory);
    }
    /* Reading the mapping beyond the end of the file would be a SIGBUS. */
    return lseek(memory->fd, 0, SEEK_END) >= (off_t) memory->size || fail(error, "%s is truncated", manifest->memory);
}

void dumped_memory_close(DumpedMemory* memory) {
    munmap((void*) memory->bytes, memory->size);
    close(memory->fd);
    free(memory->extents);
}

static int compare_with_extent(const void* key, const void* item) {
    uint64_t address = *(const uint64_t*) key;
    const Extent* extent = item;
    return (address >= extent->address + extent->length) - (address < extent->address);
}

Section dumped_memory_at(const DumpedMemory* memory, uint64_t address) {
    const Extent* extent =
        bsearch(&address, memory->extents, memory->extent_count, sizeof(Extent), compare_with_extent);
    if (extent == NULL) {
        return (Section){ 0, 0 };
    }
    uint64_t distance = address - extent->address;
    return (Section){ extent->offset + distance, extent->length - distance };
}

bool dumped_memory_erase(const DumpedMemory* memory, Section section, Error* error) {
    static const char zeros[4096];
    for (uint64_t done = 0; done < section.length; done += sizeof(zeros)) {
        if (!write_at(memory->fd, zeros, MIN(sizeof(zeros), section.length - done), section.offset + done)) {
            return fail_system(error, "cannot write the JVM's memory");
        }
    }
    return true;
}

bool span_is_native(const Range* span) {
    return strcmp(span->kind, "heap") != 0 && strcmp(span->kind, "metaspace") != 0 && strcmp(span->kind, "code") != 0;
}
