/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>

#include "cracimage.h"
#include "image/first_pages.h"
#include "image/image_layout.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "image/working_set.h"
#include "options.h"
#include "restore/helper/read_ahead.h"
#include "restore/provide/cached_parts.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"

/* Reading across a gap of this size is cheaper than another request to the disk. */
#define READ_GAP (16 << 10)
/* What lies this close to the working set is what the next requests touch. It is read after a pause, in which the first
 * is answered. */
#define NEAR_GAP      (256 << 10)
#define NEAR_PAUSE_MS 50
/* With the first pages, this job has only the other files to ask for, and ends well before the restore. */
#define FIRST_PAGES_PAUSE_MS 400
/* A file is taken to be cached if so many of its runs are. */
#define SAMPLES 32

/* The kernel cuts a longer request short. */
#define READ_LIMIT (128 << 10)

static void read_ahead(int fd, uint64_t start, uint64_t end) {
    for (; start < end; start += READ_LIMIT) {
        posix_fadvise(fd, (off_t) start, (off_t) MIN(end - start, READ_LIMIT), POSIX_FADV_WILLNEED);
    }
}

static int by_place(const void* first, const void* second) {
    const PageRun *a = first, *b = second;
    return a->source != b->source ? a->source - b->source : (a->offset > b->offset) - (a->offset < b->offset);
}

static void read_runs(int fd, const PageRun* run, const PageRun* limit, uint64_t gap) {
    uint64_t start = 0, end = 0;
    for (; run < limit; run++) {
        if (run->offset > end + gap) {
            read_ahead(fd, start, end);
            start = run->offset;
        }
        end = MAX(end, run->offset + run->pages * (uint64_t) PAGE_BYTES);
    }
    read_ahead(fd, start, end);
}

static bool read_byte(int fd, uint64_t offset, int flags) {
    char byte;
    return preadv2(fd, &(struct iovec){ &byte, 1 }, 1, (off_t) offset, flags) >= 0;
}

static long blocks_read(void) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_inblock;
}

static bool has_page(int fd, uint64_t offset) {
    errno = 0;
    if (read_byte(fd, offset, RWF_NOWAIT) || errno != EOPNOTSUPP) {
        return errno == 0;
    }
    /* overlayfs and tmpfs turn that flag down. */
    const long before = blocks_read();
    read_ahead(fd, offset, offset + 1);
    return blocks_read() == before;
}

/* Asking for pages that are there would take a core from the restorer. */
static bool is_in_cache(int fd, const PageRun* runs, size_t count) {
    bool cached = true;
    for (size_t i = 0; cached && i < count; i += howmany(count, SAMPLES)) {
        cached = has_page(fd, runs[i].offset);
    }
    return cached;
}

static int open_source(uint16_t source, int memory, const Manifest* manifest) {
    if (source == SOURCE_NONE) {
        return -1;
    }
    if (source == SOURCE_MEMORY) {
        return dup(memory);
    }
    return open(manifest->needs[source - SOURCE_FIRST_NEED].path, O_RDONLY | O_NONBLOCK);
}

static void read_working_set(int memory, const Manifest* manifest, const WorkingSet* set, bool has_first_pages) {
    const PageRun *cold = NULL, *cold_end = NULL;
    qsort(set->runs, set->count, sizeof(PageRun), by_place);
    for (const PageRun *run = set->runs, *end = run; run < set->runs + set->count; run = end) {
        while (end < set->runs + set->count && end->source == run->source) {
            end++;
        }
        if (run->source == SOURCE_MEMORY && has_first_pages) {
            cold = run;
            cold_end = end;
            continue;
        }
        SCOPED_FD fd = open_source(run->source, memory, manifest);
        if (fd < 0 || is_in_cache(fd, run, (size_t) (end - run))) {
            continue;
        }
        read_runs(fd, run, end, READ_GAP);
        if (run->source == SOURCE_MEMORY) {
            cold = run;
            cold_end = end;
        }
    }
    if (cold != NULL && read_byte(memory, cold_end[-1].offset, 0)) {
        usleep((has_first_pages ? FIRST_PAGES_PAUSE_MS : NEAR_PAUSE_MS) * 1000);
        read_runs(memory, cold, cold_end, NEAR_GAP);
    }
}

bool read_ahead_is_needed(const Image* image, const CachedParts* cached, const WorkingSet* set) {
    const Manifest* manifest = image_manifest(image);
    if (cached->lacks_any) {
        return true;
    }
    int entry = cached->entries[manifest_memory_part(manifest) - manifest->parts];
    SCOPED_FD memory = entry >= 0 ? dup(entry) : openat(image_generation(image), manifest->memory, O_RDONLY);
    for (size_t i = 0; i < set->count; i += howmany(set->count, SAMPLES)) {
        if (set->runs[i].source == SOURCE_MEMORY && !has_page(memory, set->runs[i].offset)) {
            return true;
        }
    }
    return false;
}

bool read_ahead_lacks_packed(const Image* image) {
    const FileRecord* part = manifest_memory_part(image_manifest(image));
    SCOPED_FD fd = openat(image_generation(image), part->path, O_RDONLY);
    for (uint64_t offset = 0; offset < part->size; offset += howmany(part->size, SAMPLES)) {
        if (!has_page(fd, offset)) {
            return true;
        }
    }
    return false;
}

static bool is_read_whole(const FileRecord* part, const FileRecord* memory_part, bool is_lazy, bool has_first_pages) {
    if (part == memory_part) {
        return !is_lazy;
    }
    return is_lazy || has_first_pages || strcmp(part->path, FIRST_PAGES_NAME) != 0;
}

/* First what the back end reads, and then what the JVM touches. */
void read_ahead_image(const Image* image, const Options* options, bool is_lazy) {
    const Manifest* manifest = image_manifest(image);
    const FileRecord* memory_part = manifest_memory_part(manifest);
    CachedParts cached = cached_parts_find(image, options, 0);
    const bool has_first_pages = options->direct_map && first_pages_stand_in(image);
    SCOPED_FD memory = -1;
    for (size_t i = 0; i < manifest->part_count; i++) {
        const FileRecord* part = &manifest->parts[i];
        bool is_cached = cached.entries[i] >= 0;
        SCOPED_FD fd = is_cached ? cached.entries[i] : openat(image_generation(image), part->path, O_RDONLY);
        if (part == memory_part && (is_cached || !is_packed_name(part->path))) {
            memory = take_descriptor(&fd);
        } else if (fd >= 0 && is_read_whole(part, memory_part, is_lazy, has_first_pages)) {
            read_ahead(fd, 0, (uint64_t) lseek(fd, 0, SEEK_END));
        }
    }
    for (size_t i = 0; memory >= 0 && !has_first_pages && i < manifest->span_count; i++) {
        if (!range_is_mapped(&manifest->spans[i])) {
            read_ahead(memory, manifest->spans[i].start, manifest->spans[i].end);
        }
    }
    SCOPED(WorkingSet) set = { 0 };
    if (working_set_read(&set, image, IGNORE_ERROR)) {
        read_working_set(memory, manifest, &set, has_first_pages);
    }
}
