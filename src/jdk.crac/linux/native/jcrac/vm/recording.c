/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "pages/checksum.h"
#include "pages/packed_file.h"
#include "pages/page_stream.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/proc_files.h"
#include "vm/recording.h"

#define MAGIC "ThawRec1"

typedef struct {
    char magic[8];
    uint64_t count, checksum;
} Head;

static bool read_locked(Recording* recording, const PageSource* packed) {
    uint64_t start = packed_facts(packed)->end, length = (uint64_t) lseek(packed->fd, 0, SEEK_END) - start;
    Head head;
    if (length == 0) {
        return true;
    }
    if (!read_at(packed->fd, &head, sizeof(head), start) || memcmp(head.magic, MAGIC, sizeof(head.magic)) != 0
        || head.count > RECORDING_MAX_PAGES || length != sizeof(head) + head.count * sizeof(uint32_t)) {
        return false;
    }
    recording->pages = allocate(length - sizeof(head));
    if (!read_at(packed->fd, recording->pages, length - sizeof(head), start + sizeof(head))) {
        return false;
    }
    if (checksum_bytes(recording->pages, length - sizeof(head)) != head.checksum) {
        return false;
    }
    for (size_t i = 0; i < head.count; i++) {
        if (recording->pages[i] >= packed->size / PAGE_BYTES) {
            return false;
        }
    }
    recording->count = head.count;
    return true;
}

bool recording_read(Recording* recording, const PageSource* packed, Error* error) {
    *recording = (Recording){ 0 };
    flock(packed->fd, LOCK_SH);
    bool ok = read_locked(recording, packed);
    flock(packed->fd, LOCK_UN);
    if (!ok) {
        return fail_as(error, ERROR_DAMAGED, "its recording is damaged; serve --record makes a new one");
    }
    return true;
}

int recording_open(const PageSource* packed, Error* error) {
    if (!packed_facts(packed)->allows_trailer) {
        fail(error, "its format has no room for a recording; unpack it, and pack it again");
        return -1;
    }
    OWNED char* path = descriptor_path(packed->fd);
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0) {
        fail_system(error, "cannot store a recording in it");
    }
    return fd;
}

/* Sets errno when it fails. */
static bool write_locked(const Recording* recording, int fd, uint64_t start) {
    size_t length = recording->count * sizeof(uint32_t);
    Head head = { .count = recording->count, .checksum = checksum_bytes(recording->pages, length) };
    memcpy(head.magic, MAGIC, sizeof(head.magic));
    if (ftruncate(fd, (off_t) start) != 0 || !write_at(fd, &head, sizeof(head), start)) {
        return false;
    }
    return write_at(fd, recording->pages, length, start + sizeof(head)) && fsync(fd) == 0;
}

bool recording_write(const Recording* recording, const PageSource* packed, int fd, Error* error) {
    uint64_t start = packed_facts(packed)->end;
    flock(fd, LOCK_EX);
    bool is_written = write_locked(recording, fd, start);
    if (!is_written) {
        fail_system(error, "cannot store the recording");
        if (ftruncate(fd, (off_t) start) != 0) {
            error_wrap(error, "%s; what is left of it will be ignored", error_text(error));
        }
    }
    flock(fd, LOCK_UN);
    return is_written;
}
