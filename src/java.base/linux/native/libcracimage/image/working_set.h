/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_WORKING_SET_H
#define CRAC_WORKING_SET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "cracimage.h"
#include "image/manifest.h"
#include "platform/laziness.h"
#include "util/error.h"
#include "util/file_io.h"

/* The pages that a copy touched in training. The format is described in doc/image-format.md. */

#define WORKING_SET_MAX_RUNS (1 << 18)

/* Where the pages of a run come from. The files that the image needs follow, in their order. */
enum { SOURCE_NONE, SOURCE_MEMORY, SOURCE_FIRST_NEED };

typedef struct {
    uint64_t address;
    uint64_t offset; /* in the source */
    uint32_t pages;
    uint16_t source;
    uint16_t written;
} PageRun;

typedef struct {
    PageRun* runs; /* in the order in which they are wanted */
    size_t count;
} WorkingSet;

/* Leaves the set empty if the image is not trained. */
bool working_set_read(WorkingSet* set, const Image* image, Error* error);

void WorkingSet_cleanup(WorkingSet* set);

uint64_t working_set_bytes(const WorkingSet* set);

/* Whether a range or span is only unpacked once the JVM runs. */
bool pages_are_lazy(const Range* range, Laziness laziness);

/* What must be unpacked of the memory part before that. */
Section* working_set_eager(const WorkingSet* set, const Manifest* manifest, Laziness laziness, size_t* count);

#endif
