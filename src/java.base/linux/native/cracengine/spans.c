/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "file_io.h"
#include "problem.h"
#include "spans.h"

/*
 * A pagemap has two magic words, and then protobuf messages that each follow
 * their length: a head, and the entries. All their fields are varints.
 */
enum { HEAD_PAGES_ID = 1, ENTRY_ADDRESS = 1, ENTRY_PAGES = 2, FIELD_LIMIT = 3 };

static uint64_t read_varint(FILE* in, int32_t* left) {
    uint64_t value = 0;
    for (int shift = 0, byte = 0x80; (byte & 0x80) && *left > 0 && shift < 64; shift += 7, (*left)--) {
        byte = fgetc(in);
        value |= (uint64_t) (byte & 0x7F) << shift;
    }
    return value;
}

static bool read_message(FILE* in, uint64_t fields[FIELD_LIMIT]) {
    int32_t left;
    if (fread(&left, sizeof(left), 1, in) != 1) {
        return false;
    }
    while (left > 0) {
        uint64_t number = read_varint(in, &left) >> 3;
        fields[number < FIELD_LIMIT ? number : 0] = read_varint(in, &left);
    }
    return !feof(in);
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
    uint64_t fields[FIELD_LIMIT] = { 0 };
    int fd = openat(generation, format_text("pagemap-%" PRIu64 ".img", manifest->pid), O_RDONLY | O_CLOEXEC);
    FILE* in = fd < 0 ? NULL : fdopen(fd, "r");
    if (in == NULL || fseek(in, 2 * sizeof(uint32_t), SEEK_SET) != 0 || !read_message(in, fields)) {
        return problem("CRIU has left no pagemap of the JVM");
    }
    manifest->memory = format_text("pages-%" PRIu64 ".img", fields[HEAD_PAGES_ID]);

    const Range* range = manifest->ranges;
    const Range* no_range = range + manifest->range_count;
    while (read_message(in, fields)) {
        uint64_t end = fields[ENTRY_ADDRESS] + fields[ENTRY_PAGES] * PAGE_BYTES;
        for (uint64_t address = fields[ENTRY_ADDRESS], next; address < end; address = next) {
            while (range < no_range && range->end <= address) {
                range++;
            }
            bool inside = range < no_range && range->start <= address;
            next = range == no_range ? end : MIN(end, inside ? range->end : range->start);
            add_span(manifest, inside ? range : &OTHER, next - address);
        }
    }
    fclose(in);
    return true;
}
