/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "checksum.h"

uint64_t checksum_bytes(const void* bytes, size_t length) {
    return XXH3_64bits(bytes, length);
}

bool checksum_file(int fd, uint64_t offset, uint64_t length, uint64_t* sum) {
    static char buffer[64 << 10];
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    while (length > 0) {
        ssize_t count = pread(fd, buffer, length < sizeof(buffer) ? length : sizeof(buffer), (off_t) offset);
        if (count <= 0) {
            errno = count == 0 ? ENODATA : errno;
            return false;
        }
        XXH3_64bits_update(&state, buffer, (size_t) count);
        offset += (uint64_t) count;
        length -= (uint64_t) count;
    }
    *sum = XXH3_64bits_digest(&state);
    return true;
}
