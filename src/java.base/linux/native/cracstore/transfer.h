/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_TRANSFER_H
#define CRAC_TRANSFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "retry.h"
#include "util/error.h"

/* One HTTP exchange. Only transfer.c uses libcurl, and only what its version 7.76 has. */

#define MAX_HEADERS 12

typedef struct {
    const char* authorities; /* a file of certificates, or NULL */
    int timeout_seconds;
} Client;

typedef struct {
    const char *method, *url;
    char* headers[MAX_HEADERS];
    size_t header_count;
    const char* body; /* NULL for none */
    size_t body_length;
    size_t limit;           /* of the answer's length */
    size_t expected_length; /* of the answer, if it is known */
    bool is_slow;           /* the server may be silent for minutes */
    bool avoids_proxy;
    bool outlasts_interruption;
} Transfer;

typedef struct {
    long status;
    char* bytes; /* with a zero after them; the caller frees them */
    size_t length;
    bool is_too_long; /* the rest was not read */
    uint64_t range_start, object_size;
    char tag[256];
    bool has_delete_marker; /* a bucket with versions has only hidden the object */
    Outlook outlook;
} Answer;

bool transfer_start_library(Error* error);

void transfer_add_header(Transfer* transfer, const char* name, const char* value);

/*
 * Returns whether an answer came, with whatever status. It follows no redirection, and frees the headers.
 * Any thread may call it.
 */
bool transfer_run(Transfer* transfer, const Client* client, Answer* answer, Error* error);

#endif
