/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "image/download.h"
#include "image/manifest.h"
#include "util/error.h"
#include "util/file_io.h"

/* How soon a reader notices that the helper has died. */
#define CHECK_INTERVAL_MS 100

uint64_t download_offset(const Manifest* manifest, const FileRecord* part) {
    uint64_t offset = 0;
    for (const FileRecord* before = manifest->parts; before < part; before++) {
        offset = MIN(offset + roundup(MIN(before->size, DOWNLOAD_LIMIT), DOWNLOAD_ALIGNMENT), DOWNLOAD_LIMIT);
    }
    return offset;
}

uint64_t download_size(const Manifest* manifest) {
    return download_offset(manifest, manifest->parts + manifest->part_count);
}

DownloadProgress* download_map_progress(int fd, uint64_t size, Error* error) {
    size_t length = sizeof(DownloadProgress) + size / DOWNLOAD_BLOCK;
    void* memory =
        ftruncate(fd, (off_t) length) == 0 ? mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) : MAP_FAILED;
    if (memory == MAP_FAILED) {
        fail_system(error, "cannot share the state of the download");
        return NULL;
    }
    return memory;
}

static void announce(DownloadProgress* progress) {
    progress->changes++;
    syscall(SYS_futex, &progress->changes, FUTEX_WAKE, INT_MAX);
}

void download_mark(DownloadProgress* progress, Section section, BlockState state) {
    for (uint64_t block = section.offset / DOWNLOAD_BLOCK;
         block < howmany(section.offset + section.length, DOWNLOAD_BLOCK); block++) {
        atomic_store_explicit(&progress->blocks[block], state, memory_order_release);
    }
    announce(progress);
}

void download_fail(DownloadProgress* progress, const char* cause) {
    snprintf(progress->cause, sizeof(progress->cause), "%s", cause);
    progress->has_failed = true;
    announce(progress);
}

static BlockState least_state(const DownloadProgress* progress, Section section) {
    BlockState least = BLOCK_PRESENT;
    for (uint64_t block = section.offset / DOWNLOAD_BLOCK;
         block < howmany(section.offset + section.length, DOWNLOAD_BLOCK); block++) {
        least = MIN(least, progress->blocks[block]);
    }
    return least;
}

bool download_await(const Download* download, Section section, Error* error) {
    DownloadProgress* progress = download->progress;
    if (progress == NULL) {
        return true;
    }
    if (least_state(progress, section) == BLOCK_MISSING) {
        send(download->channel, &section, sizeof(section), MSG_NOSIGNAL);
    }
    for (bool has_ended = false;; has_ended = poll(&(struct pollfd){ .fd = download->channel }, 1, 0) > 0) {
        unsigned seen = progress->changes;
        if (least_state(progress, section) == BLOCK_PRESENT) {
            return true;
        }
        if (progress->has_failed || has_ended) {
            return fail(error, "%s", progress->has_failed ? progress->cause : "the process that downloads it has died");
        }
        syscall(SYS_futex, &progress->changes, FUTEX_WAIT, seen,
                &(struct timespec){ .tv_nsec = CHECK_INTERVAL_MS * 1000000 });
    }
}

bool is_store_url(const char* place) {
    return strncasecmp(place, "s3://", 5) == 0 || strncasecmp(place, "https://", 8) == 0
           || strncasecmp(place, "http://", 7) == 0;
}
