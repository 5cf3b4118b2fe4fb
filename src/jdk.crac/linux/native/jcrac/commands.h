/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_COMMANDS_H
#define JCRAC_COMMANDS_H

#include "cracimage.h"

/* A published generation, which stays in place while it is open. */
typedef struct {
    const char* directory;
    int generation;
    Manifest manifest;
} Image;

/* What the command line asks for. */
typedef struct {
    bool json;
    Codec codec;
    uint32_t chunk_size;    /* 0 for the codec's default */
    char** java_options;    /* both end with NULL */
    char** command;
} Request;

/* Each prints its result, or returns false with a problem. */
bool inspect(Image* image, const Request* request);
bool verify(Image* image, const Request* request);
bool pack(Image* image, const Request* request);
bool unpack(Image* image, const Request* request);
bool train(Image* image, const Request* request);
bool doctor(Image* place, const Request* request);

static inline double in_mib(uint64_t bytes) {
    return (double) bytes / (1 << 20);
}

#endif
