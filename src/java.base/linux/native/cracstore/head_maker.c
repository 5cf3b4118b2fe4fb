/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* Finds out what a lazy restore reads of the stored bytes, by reading the same. */

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "cracimage.h"
#include "head.h"
#include "head_format.h"
#include "image/download.h"
#include "image/first_pages.h"
#include "image/image_layout.h"
#include "image/keys.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "image/working_set.h"
#include "pages/checksum.h"
#include "pages/page_stream.h"
#include "platform/laziness.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/strings_list.h"

typedef struct {
    Head head;
    uint64_t unit; /* a signature is checked in larger blocks */
    uint8_t* seen; /* a bit for each unit */
} Trace;

static void note(Section section, void* context) {
    Trace* trace = context;
    Head* head = &trace->head;
    uint64_t end = howmany(section.offset + section.length, trace->unit);
    for (uint64_t number = section.offset / trace->unit; number < end; number++) {
        Section* last = head->count > 0 ? &head->pieces[head->count - 1] : NULL;
        if (isset(trace->seen, number)) {
            continue;
        }
        if (last != NULL && last->offset + last->length == number * trace->unit) {
            last->length += trace->unit;
        } else if (head->count < HEAD_MAX_PIECES) {
            *APPEND(head->pieces, head->count) = (Section){ number * trace->unit, trace->unit };
        }
        setbit(trace->seen, number);
    }
}

static bool touch(const PageSource* source, Section section, Error* error) {
    char bytes[PAGES_BATCH];
    uint64_t end = MIN(roundup(section.offset + section.length, source->unit), source->size);
    for (uint64_t offset = section.offset - section.offset % source->unit; offset < end; offset += sizeof(bytes)) {
        if (!source->read(source, (Section){ offset, MIN(sizeof(bytes), end - offset) }, bytes, error)) {
            return false;
        }
    }
    return true;
}

static bool touch_main_part(const PageSource* source, const Manifest* manifest, const WorkingSet* set, Error* error) {
    size_t count;
    OWNED Section* eager = working_set_eager(set, manifest, LAZY_USER_FAULTS, &count);
    for (size_t i = 0; i < count; i++) {
        if (!touch(source, eager[i], error)) {
            return false;
        }
    }
    for (const PageRun* run = set->runs; run < set->runs + set->count; run++) {
        Section pages = { run->offset, run->pages * (uint64_t) PAGE_BYTES };
        if (run->source == SOURCE_MEMORY && !touch(source, pages, error)) {
            return false;
        }
    }
    return true;
}

static bool touch_part(const Image* image, const FileRecord* part, const WorkingSet* set, Error* error) {
    SCOPED(PageSource)* source = image_open_pages(image, part, error);
    if (source == NULL) {
        return false;
    }
    if (part == manifest_memory_part(image_manifest(image))) {
        return touch_main_part(source, image_manifest(image), set, error);
    }
    return touch(source, (Section){ 0, source->size }, error);
}

static bool touch_memory(Image* image, const char* key_file, Error* error) {
    SCOPED(ImageKeys) keys = { 0 };
    if (image_is_locked(image)
        && (!keys_read(&keys, &(Strings){ 0 }, key_file, error) || !image_unlock(image, &keys, error))) {
        return false;
    }
    if (image_is_locked(image)) {
        return true;
    }
    SCOPED(WorkingSet) set = { 0 };
    if (!first_pages_read_rest(&set, image, error)) {
        return false;
    }
    const Manifest* manifest = image_manifest(image);
    for (size_t i = 0; i < manifest->part_count; i++) {
        if (holds_memory(manifest->parts[i].path) && !touch_part(image, &manifest->parts[i], &set, error)) {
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
        bool ok = copy_pieces(head, file, (Section){ download_offset(manifest, part), part->size }, fd);
        close(file);
        if (!ok) {
            return false;
        }
    }
    return true;
}

static void Trace_cleanup(Trace* trace) {
    free(trace->head.pieces);
    free(trace->seen);
}

int head_make(Image* image, const char* key_file, Error* error) {
    const Manifest* stored = image_stored_manifest(image);
    bool is_signed = manifest_find_part(stored, SIGNATURE_NAME) != NULL;
    SCOPED(Trace) trace = { .unit = is_signed ? DOWNLOAD_ALIGNMENT : DOWNLOAD_BLOCK };
    trace.seen = allocate(howmany(download_size(stored) / trace.unit, NBBY));
    for (size_t i = 0; i < stored->part_count; i++) {
        const FileRecord* part = &stored->parts[i];
        if (!holds_memory(part->path)) {
            note((Section){ download_offset(stored, part), part->size }, &trace);
        }
    }
    image_watch_reads(image, note, &trace);
    bool is_traced = touch_memory(image, key_file, error);
    image_watch_reads(image, NULL, NULL);
    if (!is_traced) {
        return -1;
    }
    SCOPED_FD fd = memfd_create(HEAD_NAME, MFD_CLOEXEC);
    if (!write_head(&trace.head, image_generation(image), stored, fd)) {
        fail_system(error, "cannot make " HEAD_NAME);
        return -1;
    }
    return take_descriptor(&fd);
}
