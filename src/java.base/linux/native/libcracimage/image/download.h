/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_DOWNLOAD_H
#define CRAC_DOWNLOAD_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "image/manifest.h"
#include "util/error.h"
#include "util/file_io.h"

/*
 * An image on its way from an object store: one file that has each part at a multiple of DOWNLOAD_ALIGNMENT, in the
 * manifest's order. lib/cracstore fills it. A reader sends it the Section that it misses, and waits.
 */

#define DOWNLOAD_ALIGNMENT 4096
#define DOWNLOAD_BLOCK     512
#define DOWNLOAD_LIMIT     (UINT64_C(1) << 40)

typedef enum { BLOCK_MISSING, BLOCK_COMING, BLOCK_PRESENT } BlockState;

/* In shared memory. */
typedef struct {
    atomic_uint changes; /* a futex */
    atomic_bool has_failed;
    char cause[2048];
    atomic_uchar blocks[];
} DownloadProgress;

typedef struct {
    int file;
    int channel; /* -1 and NULL if the file is complete */
    DownloadProgress* progress;
} Download;

/* Where a part starts, and the size of the file. Neither is beyond DOWNLOAD_LIMIT. */
uint64_t download_offset(const Manifest* manifest, const FileRecord* part);
uint64_t download_size(const Manifest* manifest);

/* Maps the progress of a file of that size, and gives it its own. Returns NULL if it fails. */
DownloadProgress* download_map_progress(int fd, uint64_t size, Error* error);

void download_mark(DownloadProgress* progress, Section section, BlockState state);
void download_fail(DownloadProgress* progress, const char* cause);

/* Returns when a section of the file is there. */
bool download_await(const Download* download, Section section, Error* error);

/* Whether a restore's directory is in a store. */
bool is_store_url(const char* place);

#endif
