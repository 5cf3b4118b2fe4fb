/* SPDX-License-Identifier: GPL-2.0-only */

/* For libFuzzer: what a provider of credentials answers. */

#include <stdlib.h>
#include <string.h>

#include "credential_text.h"

/* Nothing that is accepted may add a line to a request. */
static void check_and_free(const char* word) {
    if (word != NULL && strpbrk(word, "\r\n") != NULL) {
        abort();
    }
    free((char*) word);
}

static void read_with(bool (*reader)(Credentials*, const char*, size_t, Error*), const uint8_t* data, size_t size) {
    Credentials credentials = { 0 };
    reader(&credentials, (const char*) data, size, IGNORE_ERROR);
    check_and_free(credentials.key_id);
    check_and_free(credentials.secret);
    check_and_free(credentials.token);
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    read_with(credentials_from_json, data, size);
    read_with(credentials_from_xml, data, size);
    return 0;
}
