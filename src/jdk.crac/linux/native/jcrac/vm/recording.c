/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "recording.h"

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
    } else if (!read_at(packed->fd, &head, sizeof(head), start) || memcmp(head.magic, MAGIC, sizeof(head.magic)) != 0
               || head.count > RECORDING_MAX_PAGES || length != sizeof(head) + head.count * sizeof(uint32_t)) {
        return false;
    }
    recording->pages = allocate(length - sizeof(head));
    bool ok = read_at(packed->fd, recording->pages, length - sizeof(head), start + sizeof(head))
           && checksum_bytes(recording->pages, length - sizeof(head)) == head.checksum;
    for (size_t i = 0; ok && i < head.count; i++) {
        ok = recording->pages[i] < packed->size / PAGE_BYTES;
    }
    recording->count = ok ? head.count : 0;
    return ok;
}

bool recording_read(Recording* recording, const PageSource* packed) {
    *recording = (Recording) { 0 };
    flock(packed->fd, LOCK_SH);
    bool ok = read_locked(recording, packed);
    flock(packed->fd, LOCK_UN);
    return ok || problem("its recording is damaged; serve --record makes a new one");
}

int recording_open(const PageSource* packed) {
    int fd = -1;
    if (!packed_facts(packed)->allows_trailer) {
        problem("its format has no room for a recording; unpack it, and pack it again");
    } else if ((fd = open(format_text("/proc/self/fd/%d", packed->fd), O_WRONLY | O_CLOEXEC)) < 0) {
        system_problem("cannot store a recording in it");
    }
    return fd;
}

bool recording_write(const Recording* recording, const PageSource* packed, int fd) {
    uint64_t start = packed_facts(packed)->end;
    size_t length = recording->count * sizeof(uint32_t);
    Head head = { .count = recording->count, .checksum = checksum_bytes(recording->pages, length) };
    memcpy(head.magic, MAGIC, sizeof(head.magic));
    flock(fd, LOCK_EX);
    bool ok = (ftruncate(fd, (off_t) start) == 0 && write_at(fd, &head, sizeof(head), start)
               && write_at(fd, recording->pages, length, start + sizeof(head)) && fsync(fd) == 0)
           || system_problem("cannot store the recording");
    if (!ok && ftruncate(fd, (off_t) start) != 0) {
        problem("%s; what is left of it will be ignored", problem_text());
    }
    flock(fd, LOCK_UN);
    return ok;
}
