/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* Expat and libstdc++ ask these of glibc 2.36 and later, where they keep no state either. */

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>

void arc4random_buf(void* buffer, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t count = getrandom((char*) buffer + done, length - done, 0);
        if (count < 0 && errno != EINTR) {
            abort();
        }
        done += count > 0 ? (size_t) count : 0;
    }
}

uint32_t arc4random(void) {
    uint32_t value;
    arc4random_buf(&value, sizeof(value));
    return value;
}
