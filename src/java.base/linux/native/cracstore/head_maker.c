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
    for (uint64_t number = section.offset / trace->unit; number < howmany(section.offset + section.length, trace->unit); number++) {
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
    bool ok = true;
    for (uint64_t offset = section.offset - section.offset % source->unit; ok && offset < end; offset += sizeof(bytes)) {
        ok = source->read(source, (Section) { offset, MIN(sizeof(bytes), end - offset) }, bytes);
    }
    return ok;
}

static bool touch_main_part(const PageSource* source, const Manifest* manifest, const WorkingSet* set) {
    size_t count;
    const Section* eager = working_set_eager(set, manifest, LAZY_USER_FAULTS, &count);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = touch(source, eager[i]);
    }
    for (const PageRun* run = set->runs; ok && run < set->runs + set->count; run++) {
        ok = run->source != SOURCE_MEMORY || touch(source, (Section) { run->offset, run->pages * (uint64_t) PAGE_BYTES });
    }
    return ok;
}

static bool touch_memory(int generation, const Manifest* manifest) {
    WorkingSet set;
    bool ok = working_set_read(&set, generation, manifest);
    for (const FileRecord* part = manifest->parts; ok && part < manifest->parts + manifest->part_count; part++) {
        const char* name = image_name_to_unpack(manifest, part->path);
        PageSource* source = name != NULL ? image_open_pages(generation, manifest, part->path) : NULL;
        if (source == NULL) {
            ok = name == NULL;
            continue;
        }
        ok = strcmp(name, manifest->memory) == 0 ? touch_main_part(source, manifest, &set) : touch(source, (Section) { 0, source->size });
        source->close(source);
    }
    return ok;
}

/* What is not written stays zero: a part ends within its last block. */
static bool copy_pieces(const Head* head, int generation, const Manifest* manifest, int fd) {
    bool ok = true;
    for (const FileRecord* part = manifest->parts; ok && part < manifest->parts + manifest->part_count; part++) {
        uint64_t start = download_offset(manifest, part), place = head->start;
        int file = openat(generation, part->path, O_RDONLY | O_CLOEXEC);
        for (const Section* piece = head->pieces; ok && piece < head->pieces + head->count; place += piece++->length) {
            uint64_t from = MAX(piece->offset, start), to = MIN(piece->offset + piece->length, start + part->size);
            ok = from >= to || copy_sparse(file, (Section) { from - start, to - from }, fd, place + (from - piece->offset));
        }
        close(file);
    }
    return ok;
}

static int write_head(Head* head, int generation, const Manifest* manifest) {
    HeadStart start = { .count = head->count, .checksum = checksum_bytes(head->pieces, head->count * sizeof(Section)) };
    memcpy(start.magic, HEAD_MAGIC, sizeof(start.magic));
    head->start = sizeof(start) + head->count * sizeof(Section);
    for (size_t i = 0; i < head->count; i++) {
        head->length += head->pieces[i].length;
    }
    int fd = memfd_create(HEAD_NAME, MFD_CLOEXEC);
    return (ftruncate(fd, (off_t) (head->start + head->length)) == 0 && write_at(fd, &start, sizeof(start), 0)
            && write_at(fd, head->pieces, head->count * sizeof(Section), sizeof(start)) && copy_pieces(head, generation, manifest, fd))
        || system_problem("cannot make " HEAD_NAME) ? fd : -1;
}

int head_make(int generation, const Manifest* stored, const char* key_file) {
    Trace trace = { .unit = manifest_find_part(stored, SIGNATURE_NAME) != NULL ? DOWNLOAD_ALIGNMENT : DOWNLOAD_BLOCK };
    trace.seen = allocate(howmany(download_offset(stored, stored->parts + stored->part_count) / trace.unit, NBBY));
    for (const FileRecord* part = stored->parts; part < stored->parts + stored->part_count; part++) {
        note((Section) { download_offset(stored, part), holds_memory(part->path) ? 0 : part->size }, &trace);
    }
    Manifest manifest = *stored;
    image_access(&manifest)->note = note;
    manifest.access->context = &trace;
    bool ok = manifest.recipient_count == 0 ? touch_memory(generation, &manifest)
            : key_file == NULL || (image_unseal(generation, &manifest, key_file) && touch_memory(generation, &manifest));
    return ok ? write_head(&trace.head, generation, stored) : -1;
}
