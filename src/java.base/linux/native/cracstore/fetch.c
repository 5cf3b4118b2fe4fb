/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* Fills the file of a Download for a restore: first the head, at any time what a reader misses, and then the rest. */

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "head.h"
#include "request.h"
#include "store_commands.h"

#define RANGE_BYTES   (1 << 20)
/* A reader that misses one block soon misses the next. */
#define DEMAND_BYTES  (128 << 10)
#define DEMAND_THREADS 4
/* Fewer than for the head, to leave the link to the demands. */
#define REST_THREADS  4

typedef struct {
    const Place* place;
    Manifest manifest;
    uint64_t size;
    Download download;
    Head head;
} Fetch;

static bool store(const Fetch* fetch, Section section, const char* bytes) {
    if (!write_at(fetch->download.file, bytes, section.length, section.offset)) {
        return system_problem("cannot keep the download");
    }
    download_mark(fetch->download.progress, section, BLOCK_PRESENT);
    return true;
}

/* Gets what a section lacks, from the first missing block of each part to the last. */
static bool fetch_missing(const Fetch* fetch, Section section) {
    const Manifest* manifest = &fetch->manifest;
    const atomic_uchar* blocks = fetch->download.progress->blocks;
    bool ok = true;
    uint64_t start = 0;
    for (const FileRecord* part = manifest->parts; ok && part < manifest->parts + manifest->part_count; start += roundup(part->size, DOWNLOAD_ALIGNMENT), part++) {
        uint64_t first = MAX(section.offset, start) / DOWNLOAD_BLOCK, end = howmany(MIN(section.offset + section.length, start + part->size), DOWNLOAD_BLOCK);
        while (first < end && blocks[first] != BLOCK_MISSING) {
            first++;
        }
        while (first < end && blocks[end - 1] != BLOCK_MISSING) {
            end--;
        }
        if (first < end) {
            Section wanted = { first * DOWNLOAD_BLOCK, MIN(end * DOWNLOAD_BLOCK, start + part->size) - first * DOWNLOAD_BLOCK };
            char* bytes = request_range(fetch->place, object_name(manifest, part->path), part->size, (Section) { wanted.offset - start, wanted.length });
            ok = bytes != NULL && store(fetch, wanted, bytes);
            free(bytes);
        }
    }
    return ok;
}

_Noreturn static void give_up(const Fetch* fetch) {
    static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&first);
    download_fail(fetch->download.progress, problem_text());
    _exit(1);
}

static void* serve_demands(void* argument) {
    const Fetch* fetch = argument;
    for (Section wanted; recv(fetch->download.channel, &wanted, sizeof(wanted), 0) == sizeof(wanted); ) {
        if (!fetch_missing(fetch, (Section) { wanted.offset, MAX(wanted.length, DEMAND_BYTES) })) {
            give_up(fetch);
        }
    }
    return NULL;
}

static bool fetch_of_head(size_t number, void* context) {
    const Fetch* fetch = context;
    const Head* head = &fetch->head;
    uint64_t start = number * (uint64_t) RANGE_BYTES, end = MIN(start + RANGE_BYTES, head->length), place = 0;
    char* bytes = request_range(fetch->place, object_name(&fetch->manifest, HEAD_NAME), head->start + head->length,
                                (Section) { head->start + start, end - start });
    bool ok = bytes != NULL;
    for (const Section* piece = head->pieces; ok && piece < head->pieces + head->count && place < end; place += piece++->length) {
        uint64_t from = MAX(place, start), to = MIN(place + piece->length, end);
        ok = from >= to || store(fetch, (Section) { piece->offset + (from - place), to - from }, bytes + (from - start));
    }
    free(bytes);
    return ok;
}

static bool fetch_of_rest(size_t number, void* fetch) {
    return fetch_missing(fetch, (Section) { number * (uint64_t) RANGE_BYTES, RANGE_BYTES });
}

/* Only jcrac push writes a head. Without the right to list a bucket, a missing object is a forbidden one. */
static bool read_head(Fetch* fetch) {
    Request request = { .method = "GET", .name = object_name(&fetch->manifest, HEAD_NAME), .range = { 0, DEMAND_BYTES } };
    if (!request_send(&request, fetch->place)) {
        return request.status == 403 || request.status == 404;
    }
    uint64_t length = MIN(head_table_end(request.bytes, request.length), request.object_size);
    const char* table = length > request.length ? request_range(fetch->place, request.name, request.object_size, (Section) { 0, length }) : request.bytes;
    if (table == NULL || !head_parse(&fetch->head, table, length, fetch->size)) {
        return false;
    }
    for (size_t i = 0; i < fetch->head.count; i++) {
        download_mark(fetch->download.progress, fetch->head.pieces[i], BLOCK_COMING);
    }
    return true;
}

static bool is_whole(Fetch* fetch) {
    image_access(&fetch->manifest)->download = (Download) { fetch->download.file, -1, NULL };
    bool ok = true;
    for (size_t i = 0; ok && i < fetch->manifest.part_count; i++) {
        ok = image_verify_part(-1, &fetch->manifest, &fetch->manifest.parts[i]);
    }
    return ok;
}

static void fetch_all(Fetch* fetch) {
    pthread_t thread;
    bool ok = true;
    for (int i = 0; ok && i < DEMAND_THREADS; i++) {
        ok = (errno = pthread_create(&thread, NULL, serve_demands, fetch)) == 0 || system_problem("cannot start a thread");
    }
    if (!ok || !parallel_run_on(PARALLEL_REQUESTS, howmany(fetch->head.length, RANGE_BYTES), fetch_of_head, fetch)
            || !parallel_run_on(fetch->head.count > 0 ? REST_THREADS : PARALLEL_REQUESTS, howmany(fetch->size, RANGE_BYTES), fetch_of_rest, fetch)) {
        give_up(fetch);
    }
}

static bool pass(int channel, int fd) {
    return send_with_descriptor(channel, "", 1, fd) || system_problem("cannot pass the download on");
}

bool fetch(const Place* place, int channel, uint64_t cache_limit, const char* cache_path) {
    static Fetch fetch;
    fetch = (Fetch) { .place = place, .download.channel = channel };
    int text = request_manifest(place, &fetch.manifest), progress = memfd_create("progress", MFD_CLOEXEC);
    uint64_t checksum = 0;
    if (text < 0 || !pass(channel, text)) {
        return false;
    }
    checksum_file(text, 0, (uint64_t) lseek(text, 0, SEEK_END), &checksum);
    fetch.size = download_offset(&fetch.manifest, fetch.manifest.parts + fetch.manifest.part_count);
    const char* name = downloaded_name(checksum, fetch.size);
    UnpackedCache cache;
    bool has_cache = cache_limit > 0 && cache_open(&cache, cache_path, true);
    int file = has_cache ? cache_open_entry(&cache, name, fetch.size) : -1;
    if (file >= 0) {
        return pass(channel, file) && pass(channel, progress);
    }

    has_cache = has_cache && (file = cache_begin_entry(&cache, fetch.size, cache_limit)) >= 0;
    fetch.download.file = has_cache ? file : memfd_create("download", MFD_CLOEXEC);
    if (!(ftruncate(fetch.download.file, (off_t) fetch.size) == 0 || system_problem("cannot keep the download"))
            || (fetch.download.progress = download_map_progress(progress, fetch.size)) == NULL || !read_head(&fetch)
            || !pass(channel, fetch.download.file) || !pass(channel, progress)) {
        return false;
    }
    /* A tool's copy may end before the cache has its image. */
    if (has_cache) {
        prctl(PR_SET_PDEATHSIG, 0);
    }
    fetch_all(&fetch);
    return !has_cache || (is_whole(&fetch) && cache_finish_entry(&cache, file, name));
}
