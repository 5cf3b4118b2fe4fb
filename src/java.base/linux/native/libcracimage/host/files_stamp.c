/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/files_stamp.h"
#include "image/manifest.h"
#include "pages/checksum.h"
#include "util/cleanup.h"
#include "util/clock.h"
#include "util/path_set.h"
#include "util/proc_files.h"

/* File systems take their times from a clock that ticks at least this often. */
#define TICK_NANOS (NANOS_PER_SECOND / 50)

static bool shows_changes(const struct stat* status, int64_t read_at) {
    /* File systems that are built as a whole give every file one time, in whole seconds. */
    return status->st_ctim.tv_nsec != 0 && nanos_of(status->st_ctim) < read_at - TICK_NANOS;
}

static void add_file(FilesStamp* stamp, const FileRecord* file, int64_t read_at) {
    struct stat status;
    if (path_set_find(&stamp->left_out, file->path) >= 0) {
        return;
    }
    if (stat(file->path, &status) != 0 || !shows_changes(&status, read_at)) {
        path_set_add(&stamp->left_out, file->path, 0);
        return;
    }
    const uint64_t facts[] = {
        stamp->value,
        file->size,
        file->fingerprint,
        file->checksum,
        status.st_dev,
        status.st_ino,
        (uint64_t) status.st_size,
        (uint64_t) status.st_ctim.tv_sec,
        (uint64_t) status.st_ctim.tv_nsec,
    };
    stamp->value = checksum_bytes(facts, sizeof(facts));
}

FilesStamp files_stamp(const Manifest* manifest, int64_t read_at) {
    /* Another boot may give the same numbers to another file. Where boots have no id, no file is old enough. */
    OWNED char* boot = read_line_after("/proc/sys/kernel/random/boot_id", "");
    read_at = *boot != '\0' ? read_at : 0;
    const uint64_t reader[] = { checksum_bytes(boot, strlen(boot)), geteuid(), getegid() };
    FilesStamp stamp = { .value = checksum_bytes(reader, sizeof(reader)) };
    for (size_t i = 0; i < manifest->carried_count; i++) {
        path_set_add(&stamp.left_out, manifest->carried[i].path, 0);
    }
    for (size_t i = 0; i < manifest->need_count; i++) {
        add_file(&stamp, &manifest->needs[i], read_at);
    }
    for (size_t i = 0; i < manifest->code_count; i++) {
        add_file(&stamp, &manifest->code[i], read_at);
    }
    return stamp;
}

void FilesStamp_cleanup(FilesStamp* stamp) {
    PathSet_cleanup(&stamp->left_out);
}
