/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cracimage.h"
#include "pagemap.pb-c.h"
#include "spans.h"

#define MESSAGE_LIMIT 256

/* A pagemap has two magic words, and then messages that each follow their length: a head, and the entries. */
static void* read_message(FILE* in, const ProtobufCMessageDescriptor* type) {
    uint32_t length;
    uint8_t bytes[MESSAGE_LIMIT];
    return fread(&length, sizeof(length), 1, in) == 1 && length <= sizeof(bytes) && fread(bytes, length, 1, in) == 1
        ? protobuf_c_message_unpack(type, NULL, length, bytes) : NULL;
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

bool spans_describe(Manifest* manifest, int generation) {
    static const Range OTHER = { 0, 0, "other", "copy" };
    const PagesFile* head;
    int fd = openat(generation, format_text("pagemap-%" PRIu64 ".img", manifest->pid), O_RDONLY | O_CLOEXEC);
    FILE* in = fd < 0 ? NULL : fdopen(fd, "r");
    if (in == NULL || fseek(in, 2 * sizeof(uint32_t), SEEK_SET) != 0 || (head = read_message(in, &pages_file__descriptor)) == NULL) {
        return problem("CRIU has left no pagemap of the JVM");
    }
    manifest->memory = pages_name(head->id);

    const Range* range = manifest->ranges;
    const Range* no_range = range + manifest->range_count;
    for (PagesEntry* entry; (entry = read_message(in, &pages_entry__descriptor)) != NULL; pages_entry__free_unpacked(entry, NULL)) {
        uint64_t end = entry->address + entry->pages * PAGE_BYTES;
        for (uint64_t address = entry->address, next; address < end; address = next) {
            while (range < no_range && range->end <= address) {
                range++;
            }
            bool inside = range < no_range && range->start <= address;
            next = range == no_range ? end : MIN(end, inside ? range->end : range->start);
            add_span(manifest, inside ? range : &OTHER, next - address);
        }
    }
    bool complete = feof(in);
    fclose(in);
    return complete || problem("CRIU's pagemap has an entry that this JDK cannot read");
}
