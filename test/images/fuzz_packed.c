/* SPDX-License-Identifier: GPL-2.0-only */

/* For libFuzzer. This is linked in the place of checksum.c, so that the input gets past the checksums. */

#include <sys/mman.h>
#include <sys/param.h>

#include "pages/checksum.h"
#include "pages/packed_file.h"

uint64_t checksum_bytes(const void* bytes, size_t length) {
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    static char out[PAGES_BATCH];
    int fd = memfd_create("input", 0);
    bool ok = write_at(fd, data, size, 0);
    PageSource* source = packed_source(plain_source(fd, "the input", IGNORE_ERROR), IGNORE_ERROR);
    for (uint64_t offset = 0; ok && source != NULL && offset < source->size; offset += source->unit) {
        ok = source->read(source, (Section){ offset, MIN(source->unit, source->size - offset) }, out, IGNORE_ERROR);
    }
    if (source != NULL) {
        source->close(source);
    }
    return 0;
}
