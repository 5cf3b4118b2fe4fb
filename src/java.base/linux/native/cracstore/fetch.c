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

#include "block_sums.h"
#include "cracimage.h"
#include "extras.h"
#include "gate.h"
#include "head.h"
#include "image/download.h"
#include "image/image_verify.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "image/unpacked_cache.h"
#include "pages/checksum.h"
#include "part_check.h"
#include "place.h"
#include "request.h"
#include "retry.h"
#include "store_commands.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/descriptor_passing.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/parallel.h"

#define RANGE_BYTES (1 << 20)
/* A reader that misses one block soon misses the next. */
#define DEMAND_BYTES   (128 << 10)
#define DEMAND_THREADS 4
/* Fewer than for the head, to leave the link to the demands. */
#define REST_THREADS 4

typedef struct {
    const Place* place;
    Manifest manifest;
    uint64_t size;
    uint64_t* starts; /* of the parts in the download */
    Download download;
    Head head;
    BlockSums* sums;
    Gate* gate;
    int demands[2]; /* a pipe of Sections */
} Fetch;

/* Where a part is in the download. */
static Section section_of(const Fetch* fetch, const FileRecord* part) {
    return (Section){ fetch->starts[part - fetch->manifest.parts], part->size };
}

static Section overlap(Section first, Section second) {
    uint64_t start = MAX(first.offset, second.offset);
    uint64_t end = MIN(first.offset + first.length, second.offset + second.length);
    return (Section){ start, MAX(start, end) - start };
}

/* Gets what a section of a part lacks, from the first missing block to the last. */
static bool fetch_of_part(const Fetch* fetch, const FileRecord* part, Section section, Error* error) {
    Section whole = section_of(fetch, part);
    Section left = overlap(gate_missing(fetch->gate, section), whole);
    while (left.length > 0) {
        Section range = { left.offset, MIN(left.length, RANGE_BYTES) };
        Section in_part = { range.offset - whole.offset, range.length };
        OWNED char* bytes = request_part(fetch->place, &fetch->manifest, part, in_part, error);
        if (bytes == NULL || !gate_put(fetch->gate, range, bytes, error)) {
            return false;
        }
        left = overlap(gate_missing(fetch->gate, left), whole);
    }
    return true;
}

static bool fetch_missing(const Fetch* fetch, Section section, bool is_demand, Error* error) {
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
        if (!fetch_of_part(fetch, part, wanted, error)) {
            return false;
        }
    }
    return true;
}

/* Tells the readers. They no longer get the section that is withdrawn. */
_Noreturn static void give_up(const Fetch* fetch, Section withdrawn, const char* cause) {
    static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&first);
    download_fail(fetch->download.progress, cause);
    download_mark(fetch->download.progress, withdrawn, BLOCK_MISSING);
    _exit(1);
}

static void* serve_demands(void* argument) {
    const Fetch* fetch = argument;
    SCOPED(Error) error = { 0 };
    Section wanted;
    while (read(fetch->demands[0], &wanted, sizeof(wanted)) == sizeof(wanted)) {
        if (!fetch_missing(fetch, (Section){ wanted.offset, MAX(wanted.length, DEMAND_BYTES) }, true, &error)) {
            give_up(fetch, (Section){ 0 }, error_text(&error));
        }
    }
    return NULL;
}

/* It sends no request itself, so it hears that the copy runs even while all others are held up. */
static void* listen_to_readers(void* argument) {
    const Fetch* fetch = argument;
    SCOPED(Error) error = { 0 };
    Section wanted;
    while (recv(fetch->download.channel, &wanted, sizeof(wanted), 0) == sizeof(wanted)) {
        if (wanted.offset == 0 && wanted.length == 0) {
            /* From here on, giving up ends a copy that may be serving. */
            retry_set_patient(true);
        } else if (write(fetch->demands[1], &wanted, sizeof(wanted)) != sizeof(wanted)) {
            fail_system(&error, "cannot pass a demand on");
            give_up(fetch, (Section){ 0 }, error_text(&error));
        }
    }
    /* Only the cache is left to wait for. */
    retry_set_patient(false);
    return NULL;
}

static bool fetch_of_head(size_t number, void* context, Error* error) {
    const Fetch* fetch = context;
    const Head* head = &fetch->head;
    uint64_t start = number * (uint64_t) RANGE_BYTES;
    Section range = { start, MIN(RANGE_BYTES, head->length - start) };
    OWNED char* name = object_name(&fetch->manifest, HEAD_NAME);
    OWNED char* bytes = request_range(fetch->place, name, head->start + head->length,
                                      (Section){ head->start + start, range.length }, error);
    if (bytes == NULL) {
        return false;
    }
    uint64_t place = 0;
    for (const Section* piece = head->pieces; place < start + range.length; piece++) {
        Section common = overlap(range, (Section){ place, piece->length });
        Section target = { piece->offset + (common.offset - place), common.length };
        if (common.length > 0 && !gate_put(fetch->gate, target, bytes + (common.offset - start), error)) {
            return false;
        }
        place += piece->length;
    }
    return true;
}

static bool fetch_of_rest(size_t number, void* fetch, Error* error) {
    return fetch_missing(fetch, (Section){ number * (uint64_t) RANGE_BYTES, RANGE_BYTES }, false, error);
}

static bool start_thread(void* (*run)(void*), Fetch* fetch, Error* error) {
    pthread_t thread;
    errno = pthread_create(&thread, NULL, run, fetch);
    if (errno != 0) {
        return fail_system(error, "cannot start a thread");
    }
    return true;
}

static bool fetch_all(Fetch* fetch, Error* error) {
    if (pipe2(fetch->demands, O_CLOEXEC) != 0) {
        return fail_system(error, "cannot make a pipe");
    }
    if (!start_thread(listen_to_readers, fetch, error)) {
        return false;
    }
    for (int i = 0; i < DEMAND_THREADS; i++) {
        if (!start_thread(serve_demands, fetch, error)) {
            return false;
        }
    }
    if (!parallel_run_on(PARALLEL_REQUESTS, howmany(fetch->head.length, RANGE_BYTES), fetch_of_head, fetch, error)) {
        return false;
    }
    bool memory_waits_for_all = fetch->sums == NULL && block_sums_count(&fetch->manifest) > 0;
    size_t threads = fetch->head.count == 0 || memory_waits_for_all ? PARALLEL_REQUESTS : REST_THREADS;
    if (!parallel_run_on(threads, howmany(fetch->size, RANGE_BYTES), fetch_of_rest, fetch, error)) {
        return false;
    }
    gate_await_all(fetch->gate);
    return true;
}

/* Compares all parts with the manifest, also those that were left to their readers. */
static void verify_all(const Fetch* fetch) {
    SCOPED(Error) error = { 0 };
    SCOPED(Image)* image = image_in_download(&fetch->manifest, (Download){ dup(fetch->download.file), -1, NULL });
    const Manifest* manifest = image_manifest(image);
    for (size_t i = 0; i < manifest->part_count; i++) {
        if (!image_verify_part(image, &manifest->parts[i], &error)) {
            give_up(fetch, section_of(fetch, &fetch->manifest.parts[i]), error_text(&error));
        }
    }
}

static bool get_extra(size_t number, void* context, Error* error) {
    Fetch* fetch = context;
    if (number == 0) {
        return extras_get_head(fetch->place, &fetch->manifest, &fetch->head, error);
    }
    return extras_get_sums(fetch->place, &fetch->manifest, &fetch->sums, error);
}

static bool prepare(Fetch* fetch, int progress, Error* error) {
    if (ftruncate(fetch->download.file, (off_t) fetch->size) != 0) {
        return fail_system(error, "cannot keep the download");
    }
    fetch->download.progress = download_map_progress(progress, fetch->size, error);
    if (fetch->download.progress == NULL || !parallel_run_on(2, 2, get_extra, fetch, error)) {
        return false;
    }
    const PartCheck* checks = part_checks_make(fetch->place, &fetch->manifest, fetch->sums, error);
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

static bool pass(int channel, int fd, Error* error) {
    if (!send_with_descriptor(channel, "", 1, fd)) {
        return fail_system(error, "cannot pass the download on");
    }
    return true;
}

static bool pass_download(int channel, int file, int progress, Error* error) {
    if (!pass(channel, file, error)) {
        return false;
    }
    return pass(channel, progress, error);
}

bool fetch(const Place* place, int channel, uint64_t cache_limit, const char* cache_path, Error* error) {
    /* The threads outlive this function. */
    static Fetch fetch;
    fetch = (Fetch){ .place = place, .download.channel = channel };
    int text = request_manifest(place, &fetch.manifest, error);
    if (text < 0 || !pass(channel, text, error)) {
        return false;
    }
    uint64_t checksum;
    if (!checksum_file(text, 0, (uint64_t) lseek(text, 0, SEEK_END), &checksum)) {
        return fail_system(error, "cannot read the manifest");
    }
    fetch.size = download_size(&fetch.manifest);
    OWNED char* name = downloaded_name(checksum, fetch.size);
    int progress = memfd_create("progress", MFD_CLOEXEC);
    int entry = -1;
    SCOPED(UnpackedCache) cache = NO_CACHE;
    if (cache_limit > 0 && cache_open(&cache, cache_path, true, IGNORE_ERROR)) {
        entry = cache_open_entry(&cache, name, fetch.size);
        if (entry >= 0) {
            return pass_download(channel, entry, progress, error);
        }
        entry = cache_begin_entry(&cache, fetch.size, cache_limit, IGNORE_ERROR);
    }

    fetch.download.file = entry >= 0 ? entry : memfd_create("download", MFD_CLOEXEC);
    if (!prepare(&fetch, progress, error) || !pass_download(channel, fetch.download.file, progress, error)) {
        return false;
    }
    /* A tool's copy may end before the cache has its image. */
    if (entry >= 0) {
        prctl(PR_SET_PDEATHSIG, 0);
    }
    if (!fetch_all(&fetch, error)) {
        give_up(&fetch, (Section){ 0 }, error_text(error));
    }
    verify_all(&fetch);
    if (entry >= 0) {
        return cache_finish_entry(&cache, entry, name, error);
    }
    return true;
}
