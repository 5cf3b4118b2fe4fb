/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* Fills the file of a Download for a restore: first the head, at any time what a reader misses, and then the rest. */

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "extras.h"
#include "gate.h"
#include "owned.h"
#include "request.h"
#include "store_commands.h"

#define RANGE_BYTES    (1 << 20)
/* A reader that misses one block soon misses the next. */
#define DEMAND_BYTES   (128 << 10)
#define DEMAND_THREADS 4
/* Fewer than for the head, to leave the link to the demands. */
#define REST_THREADS   4

typedef struct {
    const Place* place;
    Manifest manifest;
    uint64_t size;
    uint64_t* starts;       /* of the parts in the download */
    Download download;
    Head head;
    BlockSums* sums;
    Gate* gate;
    int demands[2];         /* a pipe of Sections */
} Fetch;

/* Where a part is in the download. */
static Section section_of(const Fetch* fetch, const FileRecord* part) {
    return (Section) { fetch->starts[part - fetch->manifest.parts], part->size };
}

static Section overlap(Section first, Section second) {
    uint64_t start = MAX(first.offset, second.offset);
    uint64_t end = MIN(first.offset + first.length, second.offset + second.length);
    return (Section) { start, MAX(start, end) - start };
}

/* Gets what a section of a part lacks, from the first missing block to the last. */
static bool fetch_of_part(const Fetch* fetch, const FileRecord* part, Section section) {
    Section whole = section_of(fetch, part);
    Section left = overlap(gate_missing(fetch->gate, section), whole);
    while (left.length > 0) {
        Section range = { left.offset, MIN(left.length, RANGE_BYTES) };
        Section in_part = { range.offset - whole.offset, range.length };
        OWNED char* bytes = request_part(fetch->place, &fetch->manifest, part, in_part);
        if (bytes == NULL || !gate_put(fetch->gate, range, bytes)) {
            return false;
        }
        left = overlap(gate_missing(fetch->gate, left), whole);
    }
    return true;
}

static bool fetch_missing(const Fetch* fetch, Section section, bool is_demand) {
    const Manifest* manifest = &fetch->manifest;
    for (const FileRecord* part = manifest->parts; part < manifest->parts + manifest->part_count; part++) {
        Section wanted = overlap(section, section_of(fetch, part));
        if (wanted.length == 0) {
            continue;
        }
        /* Such a part is present only as a whole, and its reader must not wait for the memory before it. */
        if (is_demand && !holds_memory(part->path) && !part_checks_itself(manifest, part)) {
            wanted = section_of(fetch, part);
        }
        if (!fetch_of_part(fetch, part, wanted)) {
            return false;
        }
    }
    return true;
}

/* Tells the readers. They no longer get the section that is withdrawn. */
_Noreturn static void give_up(const Fetch* fetch, Section withdrawn) {
    static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&first);
    download_fail(fetch->download.progress, problem_text());
    download_mark(fetch->download.progress, withdrawn, BLOCK_MISSING);
    _exit(1);
}

static void* serve_demands(void* argument) {
    const Fetch* fetch = argument;
    Section wanted;
    while (read(fetch->demands[0], &wanted, sizeof(wanted)) == sizeof(wanted)) {
        if (!fetch_missing(fetch, (Section) { wanted.offset, MAX(wanted.length, DEMAND_BYTES) }, true)) {
            give_up(fetch, (Section) { 0 });
        }
    }
    return NULL;
}

/* It sends no request itself, so it hears that the copy runs even while all others are held up. */
static void* listen_to_readers(void* argument) {
    const Fetch* fetch = argument;
    Section wanted;
    while (recv(fetch->download.channel, &wanted, sizeof(wanted), 0) == sizeof(wanted)) {
        if (wanted.offset == 0 && wanted.length == 0) {
            /* From here on, giving up ends a copy that may be serving. */
            retry_set_patient(true);
        } else if (write(fetch->demands[1], &wanted, sizeof(wanted)) != sizeof(wanted)) {
            system_problem("cannot pass a demand on");
            give_up(fetch, (Section) { 0 });
        }
    }
    /* Only the cache is left to wait for. */
    retry_set_patient(false);
    return NULL;
}

static bool fetch_of_head(size_t number, void* context) {
    const Fetch* fetch = context;
    const Head* head = &fetch->head;
    uint64_t start = number * (uint64_t) RANGE_BYTES;
    Section range = { start, MIN(RANGE_BYTES, head->length - start) };
    OWNED char* name = object_name(&fetch->manifest, HEAD_NAME);
    OWNED char* bytes = request_range(fetch->place, name, head->start + head->length,
                                      (Section) { head->start + start, range.length });
    if (bytes == NULL) {
        return false;
    }
    uint64_t place = 0;
    for (const Section* piece = head->pieces; place < start + range.length; piece++) {
        Section common = overlap(range, (Section) { place, piece->length });
        Section target = { piece->offset + (common.offset - place), common.length };
        if (common.length > 0 && !gate_put(fetch->gate, target, bytes + (common.offset - start))) {
            return false;
        }
        place += piece->length;
    }
    return true;
}

static bool fetch_of_rest(size_t number, void* fetch) {
    return fetch_missing(fetch, (Section) { number * (uint64_t) RANGE_BYTES, RANGE_BYTES }, false);
}

static bool start_thread(void* (*run)(void*), Fetch* fetch) {
    pthread_t thread;
    errno = pthread_create(&thread, NULL, run, fetch);
    if (errno != 0) {
        return system_problem("cannot start a thread");
    }
    return true;
}

static bool fetch_all(Fetch* fetch) {
    if (pipe2(fetch->demands, O_CLOEXEC) != 0) {
        return system_problem("cannot make a pipe");
    }
    if (!start_thread(listen_to_readers, fetch)) {
        return false;
    }
    for (int i = 0; i < DEMAND_THREADS; i++) {
        if (!start_thread(serve_demands, fetch)) {
            return false;
        }
    }
    if (!parallel_run_on(PARALLEL_REQUESTS, howmany(fetch->head.length, RANGE_BYTES), fetch_of_head, fetch)) {
        return false;
    }
    bool memory_waits_for_all = fetch->sums == NULL && block_sums_count(&fetch->manifest) > 0;
    size_t threads = fetch->head.count == 0 || memory_waits_for_all ? PARALLEL_REQUESTS : REST_THREADS;
    if (!parallel_run_on(threads, howmany(fetch->size, RANGE_BYTES), fetch_of_rest, fetch)) {
        return false;
    }
    gate_await_all(fetch->gate);
    return true;
}

/* Compares all parts with the manifest, also those that were left to their readers. */
static void verify_all(const Fetch* fetch) {
    Manifest manifest = fetch->manifest;
    image_access(&manifest)->download = (Download) { fetch->download.file, -1, NULL };
    for (const FileRecord* part = manifest.parts; part < manifest.parts + manifest.part_count; part++) {
        if (!image_verify_part(-1, &manifest, part)) {
            give_up(fetch, section_of(fetch, part));
        }
    }
}

static bool get_extra(size_t number, void* context) {
    Fetch* fetch = context;
    if (number == 0) {
        return extras_get_head(fetch->place, &fetch->manifest, &fetch->head);
    }
    return extras_get_sums(fetch->place, &fetch->manifest, &fetch->sums);
}

static bool prepare(Fetch* fetch, int progress) {
    if (ftruncate(fetch->download.file, (off_t) fetch->size) != 0) {
        return system_problem("cannot keep the download");
    }
    fetch->download.progress = download_map_progress(progress, fetch->size);
    if (fetch->download.progress == NULL || !parallel_run_on(2, 2, get_extra, fetch)) {
        return false;
    }
    const PartCheck* checks = part_checks_make(fetch->place, &fetch->manifest, fetch->sums);
    if (checks == NULL) {
        return false;
    }
    fetch->starts = allocate(fetch->manifest.part_count * sizeof(uint64_t));
    for (size_t i = 0; i < fetch->manifest.part_count; i++) {
        fetch->starts[i] = download_offset(&fetch->manifest, &fetch->manifest.parts[i]);
    }
    fetch->gate = gate_new(&fetch->manifest, checks, fetch->download);
    for (size_t i = 0; i < fetch->head.count; i++) {
        download_mark(fetch->download.progress, fetch->head.pieces[i], BLOCK_COMING);
    }
    return true;
}

static bool pass(int channel, int fd) {
    if (!send_with_descriptor(channel, "", 1, fd)) {
        return system_problem("cannot pass the download on");
    }
    return true;
}

static bool pass_download(int channel, int file, int progress) {
    return pass(channel, file) && pass(channel, progress);
}

bool fetch(const Place* place, int channel, uint64_t cache_limit, const char* cache_path) {
    /* The threads outlive this function. */
    static Fetch fetch;
    fetch = (Fetch) { .place = place, .download.channel = channel };
    int text = request_manifest(place, &fetch.manifest);
    if (text < 0 || !pass(channel, text)) {
        return false;
    }
    uint64_t checksum;
    if (!checksum_file(text, 0, (uint64_t) lseek(text, 0, SEEK_END), &checksum)) {
        return system_problem("cannot read the manifest");
    }
    fetch.size = download_offset(&fetch.manifest, fetch.manifest.parts + fetch.manifest.part_count);
    const char* name = downloaded_name(checksum, fetch.size);
    int progress = memfd_create("progress", MFD_CLOEXEC);
    int entry = -1;
    UnpackedCache cache;
    if (cache_limit > 0 && cache_open(&cache, cache_path, true)) {
        entry = cache_open_entry(&cache, name, fetch.size);
        if (entry >= 0) {
            return pass_download(channel, entry, progress);
        }
        entry = cache_begin_entry(&cache, fetch.size, cache_limit);
    }

    fetch.download.file = entry >= 0 ? entry : memfd_create("download", MFD_CLOEXEC);
    if (!prepare(&fetch, progress) || !pass_download(channel, fetch.download.file, progress)) {
        return false;
    }
    /* A tool's copy may end before the cache has its image. */
    if (entry >= 0) {
        prctl(PR_SET_PDEATHSIG, 0);
    }
    if (!fetch_all(&fetch)) {
        give_up(&fetch, (Section) { 0 });
    }
    verify_all(&fetch);
    if (entry >= 0) {
        return cache_finish_entry(&cache, entry, name);
    }
    return true;
}
