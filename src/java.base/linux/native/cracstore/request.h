/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_REQUEST_H
#define CRAC_REQUEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "image/manifest.h"
#include "place.h"
#include "transfer.h"
#include "util/error.h"
#include "util/file_io.h"

/* How many are sent at once. */
#define PARALLEL_REQUESTS 8

typedef struct {
    const char* method;
    const char* name;  /* of an object of the image; NULL for the bucket */
    const char* query; /* escaped and in order, or NULL */
    Section range;     /* empty for all of the object */
    const char* body;
    size_t body_length;
    bool only_creates; /* a PUT fails if the object is there */
    bool is_slow;      /* the store may take minutes to answer */
    bool outlasts_interruption;
    Answer answer;
} Request;

/*
 * Sends it again while the protocol allows that and there is time, and follows no redirection.
 * Returns whether the status says success. Free the answer's bytes in any case. Any thread may call it.
 */
bool request_send(Request* request, const Place* place, Error* error);

/* Whether a request has failed for lack of its object. Without the right to list a bucket, that is a forbidden one. */
bool request_found_nothing(const Request* request);

/* Gets exactly that range of an object of that size. Returns its bytes, or NULL. */
char* request_range(const Place* place, const char* name, uint64_t object_size, Section range, Error* error);

/* The same for a part of the image. */
char* request_part(const Place* place, const Manifest* manifest, const FileRecord* part, Section range, Error* error);

/* Gets the image's manifest, and returns a file with its text, or -1. */
int request_manifest(const Place* place, Manifest* manifest, Error* error);

/* The name of the object that holds a file of the image's generation. */
char* object_name(const Manifest* manifest, const char* file);

#endif
