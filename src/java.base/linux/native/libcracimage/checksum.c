/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "checksum.h"
#include "file_io.h"
#include "page_stream.h"
#include "progress.h"

uint64_t checksum_bytes(const void* bytes, size_t length) {
    return XXH3_64bits(bytes, length);
}

bool pages_checksum(const PageSource* source, Section section, uint64_t* sum) {
    char buffer[64 << 10];
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    for (uint64_t done = 0, count; done < section.length; done += count) {
        count = MIN(section.length - done, sizeof(buffer));
        if (!source->read(source, (Section) { section.offset + done, count }, buffer)) {
            return false;
        }
        XXH3_64bits_update(&state, buffer, count);
        progress_advance(count);
    }
    *sum = XXH3_64bits_digest(&state);
    return true;
}

static bool read_file(const PageSource* source, Section section, char* out) {
    return read_at(source->fd, out, section.length, section.offset);
}

bool checksum_file(int fd, uint64_t offset, uint64_t length, uint64_t* sum) {
    return pages_checksum(&(PageSource) { .fd = fd, .read = read_file }, (Section) { offset, length }, sum);
}

bool checksum_path(const char* path, uint64_t* size, uint64_t* sum) {
    struct stat status;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        return false;
    }
    bool ok = fstat(fd, &status) == 0 && checksum_file(fd, 0, *size = (uint64_t) status.st_size, sum);
    int error = errno;
    close(fd);
    errno = error;
    return ok;
}
