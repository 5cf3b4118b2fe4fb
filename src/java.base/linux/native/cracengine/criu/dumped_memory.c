/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "criu/dumped_memory.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "pagemap.pb-c.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"

#define MESSAGE_LIMIT 256

/* A pagemap has two magic words, and then messages that each follow their length: a head, and the entries. */
static void* read_message(FILE* in, const ProtobufCMessageDescriptor* type) {
    uint32_t length;
    uint8_t bytes[MESSAGE_LIMIT];
    return fread(&length, sizeof(length), 1, in) == 1 && length <= sizeof(bytes) && fread(bytes, length, 1, in) == 1
               ? protobuf_c_message_unpack(type, NULL, length, bytes)
               : NULL;
}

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

static bool read_pagemap(DumpedMemory* memory, Manifest* manifest, int generation, Error* error) {
    static const Range OTHER = { 0, 0, "other", "copy" };
    int fd = openat(generation, format_text("pagemap-%" PRIu64 ".img", manifest->pid), O_RDONLY | O_CLOEXEC);
    SCOPED(FILE)* in = fd < 0 ? NULL : fdopen(fd, "r");
    const PagesFile* head = NULL;
    if (in != NULL && fseek(in, 2 * sizeof(uint32_t), SEEK_SET) == 0) {
        head = read_message(in, &pages_file__descriptor);
    }
    if (head == NULL) {
        return fail(error, "CRIU has left no pagemap of the JVM");
    }
    manifest->memory = pages_name(head->id);

    const Range* range = manifest->ranges;
    const Range* no_range = range + manifest->range_count;
    for (PagesEntry* entry; (entry = read_message(in, &pages_entry__descriptor)) != NULL;
         pages_entry__free_unpacked(entry, NULL)) {
        uint64_t end = entry->address + entry->pages * PAGE_BYTES;
        add_extent(memory, entry->address, end - entry->address);
        for (uint64_t address = entry->address, next; address < end; address = next) {
            while (range < no_range && range->end <= address) {
                range++;
            }
            bool inside = range < no_range && range->start <= address;
            next = range == no_range ? end : MIN(end, inside ? range->end : range->start);
            add_span(manifest, inside ? range : &OTHER, next - address);
        }
    }
    if (!feof(in)) {
        return fail(error, "CRIU's pagemap has an entry that this JDK cannot read");
    }
    return true;
}

bool dumped_memory_open(DumpedMemory* memory, Manifest* manifest, int generation, Error* error) {
    *memory = (DumpedMemory){ .fd = -1 };
    if (!read_pagemap(memory, manifest, generation, error)) {
        return false;
    }
    memory->fd = openat(generation, manifest->memory, O_RDWR | O_CLOEXEC);
    memory->bytes = mmap(NULL, memory->size, PROT_READ, MAP_SHARED, memory->fd, 0);
    if (memory->bytes == MAP_FAILED) {
        return fail_system(error, "cannot read %s", manifest->memory);
    }
    return true;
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
