/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_BLOCK_SOURCE_H
#define CRAC_BLOCK_SOURCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "pages/page_stream.h"
#include "util/error.h"

/* A source whose bytes come from another in blocks, each of which is checked, and perhaps changed, by itself. */

#define STORED_BLOCK 4096

typedef struct BlockSource {
    PageSource source;
    PageSource* below;
    size_t overhead; /* how much longer a block is in its stored form */
    bool (*open)(const struct BlockSource* source, uint64_t number, const char* stored, size_t length, char* out,
                 Error* error);
} BlockSource;

/* Sets up the start of an allocation, which then owns the source below. */
PageSource* block_source(BlockSource* blocks, PageSource* below, size_t overhead, __typeof__(blocks->open) open);

#endif
