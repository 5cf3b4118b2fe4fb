/* SPDX-License-Identifier: GPL-2.0-only */

/* For libFuzzer. The input gets a right checksum, and what parses must survive being written again. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "image/manifest.h"
#include "pages/checksum.h"
#include "util/allocation.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    char* text = allocate(size + 64);
    memcpy(text, data, size);
    size += (size_t) sprintf(text + size, "checksum %016" PRIx64 "\n", checksum_bytes(data, size));

    Manifest first = { 0 }, second = { 0 };
    if (manifest_parse(&first, text, size, IGNORE_ERROR)) {
        char* again = manifest_format(&first);
        if (!manifest_parse(&second, again, strlen(again), IGNORE_ERROR) || second.part_count != first.part_count) {
            abort();
        }
        free(again);
    }
    Manifest_cleanup(&first);
    Manifest_cleanup(&second);
    free(text);
    return 0;
}
