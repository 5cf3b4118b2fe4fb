/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "image/manifest.h"
#include "image/recorder.h"
#include "image/working_set.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"

#define PAGE_PRESENT (UINT64_C(1) << 63)
#define PAGE_OF_FILE (UINT64_C(1) << 61)

/* A restore gains nothing from loading more than this ahead. */
#define MAX_PAGES WORKING_SET_MAX_RUNS

/* Written pages are stored in this many stages. Within one they go by address, which makes for longer runs. */
#define STAGES 4

typedef struct {
    uint64_t start, end, offset;
    uint16_t source;
} Mapping;

/* Whether a line of /proc/PID/maps is one whose pages come by faults, at the same address in every copy. */
static bool parse_mapping(const Manifest* manifest, char* line, Mapping* mapping) {
    char mode[5];
    if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64, &mapping->start, &mapping->end, mode, &mapping->offset)
            != 4
        || mode[0] != 'r') {
        return false;
    }
    line[strcspn(line, "\n")] = '\0';
    const char* path = strchr(line, '/');
    mapping->source = path == NULL ? SOURCE_NONE : SOURCE_MEMORY;
    for (size_t i = 0; path != NULL && i < MIN(manifest->need_count, UINT16_MAX - SOURCE_FIRST_NEED); i++) {
        if (strcmp(path, manifest->needs[i].path) == 0) {
            mapping->source = (uint16_t) (SOURCE_FIRST_NEED + i);
            return true;
        }
    }
    return range_is_mapped(manifest_range_at(manifest, mapping->start))
           && (path == NULL || strstr(path, manifest->memory) != NULL);
}

typedef struct {
    Recorder* recorder;
    size_t old; /* the first of the earlier pages that has not been merged */
    TouchedPage* pages;
    size_t count;
} Look;

static void keep_old_below(Look* look, uint64_t address) {
    for (; look->old < look->recorder->count && look->recorder->pages[look->old].address < address; look->old++) {
        *APPEND(look->pages, look->count) = look->recorder->pages[look->old];
    }
}

/* Under load a JVM soon touches all of its young generation, which the first request does not need. */
static bool has_room(Recorder* recorder, const Mapping* mapping) {
    return mapping->source != SOURCE_NONE || recorder->fresh_limit == 0
           || recorder->fresh_count++ < recorder->fresh_limit;
}

static void see(Look* look, const Mapping* mapping, uint64_t address, bool written) {
    keep_old_below(look, address + 1);
    if (look->count > 0 && look->pages[look->count - 1].address >= address) {
        look->pages[look->count - 1].written |= written && look->pages[look->count - 1].address == address;
    } else if (look->count + (look->recorder->count - look->old) < MAX_PAGES && has_room(look->recorder, mapping)) {
        uint64_t offset = mapping->source == SOURCE_NONE ? 0 : mapping->offset + (address - mapping->start);
        *APPEND(look->pages, look->count) =
            (TouchedPage){ address, offset, look->recorder->round, mapping->source, written };
    }
}

static void scan(Look* look, int pagemap, const Mapping* mapping) {
    uint64_t entries[4096];
    for (uint64_t address = mapping->start; address < mapping->end;) {
        size_t count = MIN(COUNT(entries), (mapping->end - address) / PAGE_BYTES);
        if (!read_at(pagemap, entries, count * sizeof(*entries), address / PAGE_BYTES * sizeof(*entries))) {
            return;
        }
        for (size_t i = 0; i < count; i++, address += PAGE_BYTES) {
            if (entries[i] & PAGE_PRESENT) {
                see(look, mapping, address, !(entries[i] & PAGE_OF_FILE));
            }
        }
    }
}

bool recorder_look(Recorder* recorder, Error* error) {
    char path[64];
    snprintf(path, sizeof(path), "/proc/%d/maps", recorder->pid);
    SCOPED(FILE)* maps = fopen(path, "re");
    snprintf(path, sizeof(path), "/proc/%d/pagemap", recorder->pid);
    SCOPED_FD pagemap = maps == NULL ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    if (pagemap < 0) {
        return fail_system(error, "cannot read the page tables of the restored JVM");
    }

    Look look = { .recorder = recorder };
    bool is_jvm = false;
    OWNED char* line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;) {
        Mapping mapping;
        if (parse_mapping(recorder->manifest, line, &mapping)) {
            is_jvm |= mapping.source == SOURCE_MEMORY;
            scan(&look, pagemap, &mapping);
        }
    }
    keep_old_below(&look, UINT64_MAX);

    free(is_jvm ? recorder->pages : look.pages);
    if (is_jvm) {
        recorder->pages = look.pages;
        recorder->count = look.count;
        recorder->round++;
    }
    return true;
}

/*
 * Written pages go first. Mapping a page for reading also maps its neighbours,
 * and a write to one of those has to interrupt the other cores.
 */
static int by_urgency(const void* first, const void* second) {
    const TouchedPage *a = first, *b = second;
    if (a->written != b->written) {
        return b->written - a->written;
    }
    if (a->written && a->round != b->round) {
        return a->round > b->round ? 1 : -1;
    }
    return (a->address > b->address) - (a->address < b->address);
}

static bool continues(const PageRun* run, const TouchedPage* page) {
    uint64_t length = run->pages * (uint64_t) PAGE_BYTES;
    return run->address + length == page->address && run->source == page->source && run->written == page->written
           && (run->source == SOURCE_NONE || run->offset + length == page->offset);
}

WorkingSet recorder_finish(Recorder* recorder) {
    qsort(recorder->pages, recorder->count, sizeof(TouchedPage), by_urgency);
    size_t written = 0;
    while (written < recorder->count && recorder->pages[written].written) {
        written++;
    }
    for (size_t i = 0; i < written; i++) {
        recorder->pages[i].round = (uint32_t) (i * STAGES / written);
    }
    qsort(recorder->pages, recorder->count, sizeof(TouchedPage), by_urgency);

    WorkingSet set = { 0 };
    for (const TouchedPage* page = recorder->pages; page < recorder->pages + recorder->count; page++) {
        if (set.count == 0 || !continues(&set.runs[set.count - 1], page)) {
            *APPEND(set.runs, set.count) = (PageRun){ page->address, page->offset, 0, page->source, page->written };
        }
        set.runs[set.count - 1].pages++;
    }
    return set;
}
