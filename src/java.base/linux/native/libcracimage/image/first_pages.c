/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "cracimage.h"
#include "image/first_pages.h"
#include "image/image_layout.h"
#include "image/manifest.h"
#include "image/process_plan.h"
#include "pages/packed_file.h"
#include "pages/page_stream.h"
#include "pages/unpacker.h"
#include "util/allocation.h"
#include "util/cleanup.h"

/* Sections that are this close become one. */
#define LEAST_GAP (16 << 10)
/* A restore has them in memory twice for a moment. */
#define MOST_BYTES (256 << 20)

static int by_address(const void* first, const void* second) {
    const PageRun *a = first, *b = second;
    return (a->address > b->address) - (a->address < b->address);
}

static int by_offset(const void* first, const void* second) {
    const Section *a = first, *b = second;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static uint64_t end_of(const PageRun* run) {
    return run->address + run->pages * (uint64_t) PAGE_BYTES;
}

static bool is_always_lazy(const Range* range) {
    return range != NULL && pages_are_lazy(range, LAZY_USER_FAULTS);
}

/* The runs are by address, as the pieces are. */
static void add_sections(FirstPages* pages, const ProcessPlan* plan, const Manifest* manifest, bool is_packed,
                         const PageRun* run, const PageRun* limit) {
    for (const PlannedMapping* mapping = plan->mappings; mapping < plan->mappings + plan->mapping_count; mapping++) {
        const PlannedPiece* end = plan->pieces + mapping->first_piece + mapping->piece_count;
        for (const PlannedPiece* piece = end - mapping->piece_count; piece < end; piece++) {
            const Range* range = manifest_range_at(manifest, piece->address);
            if (is_packed && !is_always_lazy(range)) {
                continue;
            }
            if (!range_is_mapped(range)) {
                *APPEND(pages->sections, pages->count) = (Section){ piece->offset, piece->length };
                continue;
            }
            while (run < limit && end_of(run) <= piece->address) {
                run++;
            }
            for (const PageRun* each = run; each < limit && each->address < piece->address + piece->length; each++) {
                uint64_t start = MAX(each->address, piece->address);
                uint64_t length = MIN(end_of(each), piece->address + piece->length) - start;
                *APPEND(pages->sections, pages->count) = (Section){ piece->offset + (start - piece->address), length };
            }
        }
    }
}

/* Returns their bytes. */
static uint64_t join_sections(FirstPages* pages, uint64_t gap) {
    size_t count = 0;
    uint64_t bytes = 0;
    for (const Section* next = pages->sections; next < pages->sections + pages->count; next++) {
        Section* last = count > 0 ? &pages->sections[count - 1] : NULL;
        if (last != NULL && next->offset <= last->offset + last->length + gap) {
            bytes -= last->length;
            last->length = MAX(last->length, next->offset + next->length - last->offset);
        } else {
            pages->sections[count++] = *next;
        }
        bytes += pages->sections[count - 1].length;
    }
    pages->count = count;
    return bytes;
}

static uint64_t start_of_bytes(uint64_t count) {
    return roundup(sizeof(count) + count * sizeof(Section), PAGE_BYTES);
}

static bool gather(const FirstPages* pages, uint64_t bytes, int memory, int fd) {
    const uint64_t count = pages->count;
    uint64_t offset = start_of_bytes(count);
    if (ftruncate(fd, (off_t) (offset + bytes)) != 0 || !write_at(fd, &count, sizeof(count), 0)
        || !write_at(fd, pages->sections, count * sizeof(Section), sizeof(count))) {
        return false;
    }
    for (const Section* each = pages->sections; each < pages->sections + count; offset += each++->length) {
        if (!copy_sparse(memory, *each, fd, offset)) {
            return false;
        }
    }
    return true;
}

static bool pack(const FirstPages* pages, uint64_t bytes, const Image* image, PackedOptions options,
                 const ImageWriter* writer, Error* error) {
    SCOPED_FD memory = memfd_create("memory", MFD_CLOEXEC);
    SCOPED(Unpacker) unpacker = { 0 };
    if (!unpacker_open(&unpacker, image_open_pages(image, manifest_memory_part(image_manifest(image)), error), memory,
                       error)
        || !unpacker_fill_parallel(&unpacker, pages->sections, pages->count, error)) {
        return false;
    }
    SCOPED_FD gathered = memfd_create(FIRST_PAGES_NAME, MFD_CLOEXEC);
    if (gathered < 0 || !gather(pages, bytes, memory, gathered)) {
        return fail_system(error, "cannot gather " FIRST_PAGES_NAME);
    }
    SCOPED(PageSource)* source = plain_source(take_descriptor(&gathered), FIRST_PAGES_NAME, error);
    int fd = source != NULL ? image_create_part(writer, FIRST_PAGES_NAME, error) : -1;
    return fd >= 0 && pages_copy(source, packed_sink(fd, source->size, &options), error);
}

bool first_pages_write(FirstPages* chosen, const Image* image, const WorkingSet* set, Codec codec, uint32_t chunk_size,
                       const ImageWriter* writer, Error* error) {
    const bool is_packed = codec != CODEC_NONE;
    const Manifest* manifest = image_manifest(image);
    if (set->count == 0 || !image_is_direct(image) || manifest->keep_pids
        || manifest_find_part(manifest, PLAN_NAME) == NULL) {
        return true;
    }
    ProcessPlan plan;
    if (!process_plan_read(&plan, image, error)) {
        return false;
    }
    OWNED void* tables = (void*) plan.process;
    OWNED PageRun* runs = memcpy(allocate(set->count * sizeof(PageRun)), set->runs, set->count * sizeof(PageRun));
    qsort(runs, set->count, sizeof(PageRun), by_address);
    FirstPages pages = { 0 };
    add_sections(&pages, &plan, manifest, is_packed, runs, runs + set->count);
    OWNED Section* sections = pages.sections;
    qsort(sections, pages.count, sizeof(Section), by_offset);
    uint64_t bytes, gap = LEAST_GAP;
    do {
        bytes = join_sections(&pages, gap);
        gap *= 2;
    } while (pages.count > FIRST_PAGES_MOST_SECTIONS);
    if (bytes == 0 || bytes > MOST_BYTES) {
        return true;
    }
    *chosen = (FirstPages){ TAKE(sections), pages.count, 0 };
    PackedOptions options = { .codec = is_packed ? codec : CODEC_ZSTD,
                              .chunk_size =
                                  is_packed ? chunk_size ?: packed_default_chunk_size(codec) : PACKED_MAX_CHUNK,
                              .raw_above = PACKED_DEFAULT_RAW_ABOVE };
    return pack(&pages, bytes, image, options, writer, error);
}

bool first_pages_are_in(const Image* image) {
    return manifest_find_part(image_manifest(image), FIRST_PAGES_NAME) != NULL;
}

bool first_pages_stand_in(const Image* image) {
    return image_is_direct(image) && !manifest_is_packed(image_manifest(image)) && first_pages_are_in(image);
}

static bool is_sound(const FirstPages* pages, uint64_t size) {
    uint64_t end = 0, bytes = pages->start;
    for (const Section* each = pages->sections; each < pages->sections + pages->count; each++) {
        if (each->offset < end || each->offset > INT64_MAX || each->length > MOST_BYTES
            || (each->offset | each->length) % PAGE_BYTES != 0) {
            return false;
        }
        end = each->offset + each->length;
        bytes += each->length;
    }
    return bytes == size;
}

static PageSource* open_with_table(FirstPages* pages, const Image* image, Error* error) {
    const FileRecord* part = manifest_find_part(image_manifest(image), FIRST_PAGES_NAME);
    SCOPED(PageSource)* source = packed_source(image_open_part(image, part, error), error);
    if (source == NULL || !packed_load_index(source, error)) {
        return NULL;
    }
    const uint64_t length = MIN(roundup(start_of_bytes(FIRST_PAGES_MOST_SECTIONS), source->unit), source->size);
    OWNED uint64_t* table = allocate(MAX(length, sizeof(*table)));
    if (!pages_read(source, (Section){ 0, length }, (char*) table, error)) {
        return NULL;
    }
    const FirstPages stored = { (Section*) (table + 1), *table, start_of_bytes(*table) };
    if (stored.count > FIRST_PAGES_MOST_SECTIONS || stored.start > length || !is_sound(&stored, source->size)) {
        fail_as(error, ERROR_DAMAGED, "the image is damaged: " FIRST_PAGES_NAME " is not as it was written");
        return NULL;
    }
    const size_t size = stored.count * sizeof(Section);
    *pages = (FirstPages){ memcpy(allocate(size), stored.sections, size), stored.count, stored.start };
    return TAKE(source);
}

PageSource* first_pages_lay_over(PageSource* memory, const Image* image, Error* error) {
    FirstPages pages;
    PageSource* top = open_with_table(&pages, image, error);
    if (top == NULL) {
        PageSource_cleanup(&memory);
        return NULL;
    }
    return overlaid_source(memory, top, pages);
}

bool first_pages_unpack(FirstPages* pages, const Image* image, int fd, Error* error) {
    SCOPED(PageSource)* source = open_with_table(pages, image, error);
    return source != NULL && pages_copy_to_file(source, dup(fd), FIRST_PAGES_NAME, error);
}

/* Pages of zeros are written too, or a fault would wait for their chunk. */
static bool scatter(const FirstPages* pages, int fd, int memory_file) {
    const uint64_t size = (uint64_t) lseek(memory_file, 0, SEEK_END);
    off_t stored = (off_t) pages->start;
    for (const Section* each = pages->sections; each < pages->sections + pages->count; each++) {
        errno = EINVAL;
        if (each->offset + each->length > size || lseek(memory_file, (off_t) each->offset, SEEK_SET) < 0
            || sendfile(memory_file, fd, &stored, each->length) != (ssize_t) each->length) {
            return false;
        }
    }
    return true;
}

bool first_pages_put(const Image* image, int memory_file, Error* error) {
    if (!first_pages_are_in(image)) {
        return true;
    }
    SCOPED_FD fd = memfd_create(FIRST_PAGES_NAME, MFD_CLOEXEC);
    FirstPages pages = { 0 };
    bool is_unpacked = first_pages_unpack(&pages, image, fd, error);
    OWNED Section* sections = pages.sections;
    return is_unpacked && (scatter(&pages, fd, memory_file) || fail_system(error, "cannot unpack " FIRST_PAGES_NAME));
}

bool first_pages_read_rest(WorkingSet* set, const Image* image, Error* error) {
    if (!working_set_read(set, image, error)) {
        return false;
    }
    if (!first_pages_are_in(image)) {
        return true;
    }
    size_t count = 0;
    for (const PageRun* run = set->runs; run < set->runs + set->count; run++) {
        if (run->source != SOURCE_MEMORY || !is_always_lazy(manifest_range_at(image_manifest(image), run->address))) {
            set->runs[count++] = *run;
        }
    }
    set->count = count;
    return true;
}
