/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* Finds out what a lazy restore reads of the stored bytes, by reading the same. */

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "head_format.h"

typedef struct {
    Head head;
    uint64_t unit;          /* a signature is checked in larger blocks */
    uint8_t* seen;          /* a bit for each unit */
} Trace;

static void note(Section section, void* context) {
    Trace* trace = context;
    Head* head = &trace->head;
    uint64_t end = howmany(section.offset + section.length, trace->unit);
    for (uint64_t number = section.offset / trace->unit; number < end; number++) {
        Section* last = head->count > 0 ? &head->pieces[head->count - 1] : NULL;
        if (isset(trace->seen, number)) {
            continue;
        } else if (last != NULL && last->offset + last->length == number * trace->unit) {
            last->length += trace->unit;
        } else if (head->count < HEAD_MAX_PIECES) {
            *APPEND(head->pieces, head->count) = (Section) { number * trace->unit, trace->unit };
        }
        setbit(trace->seen, number);
    }
}

static bool touch(const PageSource* source, Section section) {
    char bytes[PAGES_BATCH];
    uint64_t end = MIN(roundup(section.offset + section.length, source->unit), source->size);
    for (uint64_t offset = section.offset - section.offset % source->unit; offset < end; offset += sizeof(bytes)) {
        if (!source->read(source, (Section) { offset, MIN(sizeof(bytes), end - offset) }, bytes)) {
            return false;
        }
    }
    return true;
}

static bool touch_main_part(const PageSource* source, const Manifest* manifest, const WorkingSet* set) {
    size_t count;
    const Section* eager = working_set_eager(set, manifest, LAZY_USER_FAULTS, &count);
    for (size_t i = 0; i < count; i++) {
        if (!touch(source, eager[i])) {
            return false;
        }
    }
    for (const PageRun* run = set->runs; run < set->runs + set->count; run++) {
        Section pages = { run->offset, run->pages * (uint64_t) PAGE_BYTES };
        if (run->source == SOURCE_MEMORY && !touch(source, pages)) {
            return false;
        }
    }
    return true;
}

static bool touch_part(int generation, const Manifest* manifest, const char* part, const WorkingSet* set) {
    const char* name = image_name_to_unpack(manifest, part);
    if (name == NULL) {
        return true;
    }
    PageSource* source = image_open_pages(generation, manifest, part);
    if (source == NULL) {
        return false;
    }
    bool ok;
    if (strcmp(name, manifest->memory) == 0) {
        ok = touch_main_part(source, manifest, set);
    } else {
        ok = touch(source, (Section) { 0, source->size });
    }
    source->close(source);
    return ok;
}

static bool touch_memory(int generation, Manifest* manifest, const char* key_file) {
    if (manifest->recipient_count > 0 && key_file == NULL) {
        return true;
    }
    if (manifest->recipient_count > 0 && !image_unseal(generation, manifest, key_file)) {
        return false;
    }
    WorkingSet set;
    if (!working_set_read(&set, generation, manifest)) {
        return false;
    }
    for (size_t i = 0; i < manifest->part_count; i++) {
        if (!touch_part(generation, manifest, manifest->parts[i].path, &set)) {
            return false;
        }
    }
    return true;
}

/* Takes where the part is in a download. What is not written stays zero: a part ends within its last block. */
static bool copy_pieces(const Head* head, int file, Section part, int fd) {
    uint64_t place = head->start;
    for (const Section* piece = head->pieces; piece < head->pieces + head->count; piece++) {
        uint64_t from = MAX(piece->offset, part.offset);
        uint64_t to = MIN(piece->offset + piece->length, part.offset + part.length);
        Section in_part = { from - part.offset, to - from };
        if (from < to && !copy_sparse(file, in_part, fd, place + (from - piece->offset))) {
            return false;
        }
        place += piece->length;
    }
    return true;
}

static bool write_head(Head* head, int generation, const Manifest* manifest, int fd) {
    size_t table_size = head->count * sizeof(Section);
    HeadStart start = { .count = head->count, .checksum = checksum_bytes(head->pieces, table_size) };
    memcpy(start.magic, HEAD_MAGIC, sizeof(start.magic));
    head->start = sizeof(start) + table_size;
    for (size_t i = 0; i < head->count; i++) {
        head->length += head->pieces[i].length;
    }
    if (ftruncate(fd, (off_t) (head->start + head->length)) != 0) {
        return false;
    }
    if (!write_at(fd, &start, sizeof(start), 0) || !write_at(fd, head->pieces, table_size, sizeof(start))) {
        return false;
    }
    for (const FileRecord* part = manifest->parts; part < manifest->parts + manifest->part_count; part++) {
        int file = openat(generation, part->path, O_RDONLY | O_CLOEXEC);
        bool ok = copy_pieces(head, file, (Section) { download_offset(manifest, part), part->size }, fd);
        close(file);
        if (!ok) {
            return false;
        }
    }
    return true;
}

int head_make(int generation, const Manifest* stored, const char* key_file) {
    const FileRecord* end = stored->parts + stored->part_count;
    Trace trace = { .unit = manifest_find_part(stored, SIGNATURE_NAME) != NULL ? DOWNLOAD_ALIGNMENT : DOWNLOAD_BLOCK };
    trace.seen = allocate(howmany(download_offset(stored, end) / trace.unit, NBBY));
    for (const FileRecord* part = stored->parts; part < end; part++) {
        if (!holds_memory(part->path)) {
            note((Section) { download_offset(stored, part), part->size }, &trace);
        }
    }
    Manifest manifest = *stored;
    image_access(&manifest)->note = note;
    manifest.access->context = &trace;
    if (!touch_memory(generation, &manifest, key_file)) {
        return -1;
    }
    int fd = memfd_create(HEAD_NAME, MFD_CLOEXEC);
    if (!write_head(&trace.head, generation, stored, fd)) {
        system_problem("cannot make " HEAD_NAME);
        return -1;
    }
    return fd;
}
