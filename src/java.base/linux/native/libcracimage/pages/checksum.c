/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "pages/checksum.h"
#include "pages/page_stream.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/progress.h"

uint64_t checksum_bytes(const void* bytes, size_t length) {
    return XXH3_64bits(bytes, length);
}

bool pages_checksum(const PageSource* source, Section section, uint64_t* sum, Error* error) {
    char buffer[64 << 10];
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    for (uint64_t done = 0, count; done < section.length; done += count) {
        count = MIN(section.length - done, sizeof(buffer));
        if (!source->read(source, (Section){ section.offset + done, count }, buffer, error)) {
            return false;
        }
        XXH3_64bits_update(&state, buffer, count);
        progress_advance(count);
    }
    *sum = XXH3_64bits_digest(&state);
    return true;
}

static bool read_file(const PageSource* source, Section section, char* out, Error* error) {
    return read_at(source->fd, out, section.length, section.offset);
}

bool checksum_file(int fd, uint64_t offset, uint64_t length, uint64_t* sum) {
    return pages_checksum(&(PageSource){ .fd = fd, .read = read_file }, (Section){ offset, length }, sum, IGNORE_ERROR);
}

bool checksum_path(const char* path, uint64_t* size, uint64_t* sum) {
    struct stat status;
    SCOPED_FD fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &status) != 0) {
        return false;
    }
    *size = (uint64_t) status.st_size;
    return checksum_file(fd, 0, *size, sum);
}
