/* SPDX-License-Identifier: GPL-2.0-only */

/* For libFuzzer: what a store and a machine's monitor send. This is linked in the place of checksum.c. */

#include <stdlib.h>

#include "head.h"
#include "vm/handshake.h"
#include "xml.h"

uint64_t checksum_bytes(const void* bytes, size_t length) {
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    const char* text = (const char*) data;
    Handshake handshake = { .faults = -1 };
    Head head;
    handshake_parse(&handshake, text, size, 1 << 30, &(bool){ false }, IGNORE_ERROR);
    handshake_close(&handshake);
    head_parse(&head, text, size, 1 << 30);
    free(head.pieces);
    free(xml_find(text, size, "Code"));
    return 0;
}
