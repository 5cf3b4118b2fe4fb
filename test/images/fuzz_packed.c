/* SPDX-License-Identifier: GPL-2.0-only */

/* For libFuzzer. This is linked in the place of checksum.c, so that the input gets past the checksums. */

#include <sys/mman.h>

#include "checksum.h"
#include "file_io.h"
#include "packed_file.h"

uint64_t checksum_bytes(const void* bytes, size_t length) {
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    static char out[PACKED_MAX_CHUNK];
    PackedFile file;
    int fd = memfd_create("input", 0);
    bool ok = write_at(fd, data, size, 0);
    ok = packed_open(&file, fd, "the input") && ok;
    for (uint64_t chunk = 0; ok && chunk < file.count; chunk++) {
        ok = packed_read(&file, chunk, 1, out);
    }
    packed_close(&file);
    return 0;
}
