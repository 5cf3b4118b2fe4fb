/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_BLOCK_SUMS_H
#define CRAC_BLOCK_SUMS_H

#include <stdbool.h>
#include <stdint.h>

#include "cracimage.h"
#include "image/manifest.h"
#include "util/error.h"

/*
 * An object with a checksum of each block of memory that is neither packed nor sealed, so that such a block can be
 * used as soon as it has come. doc/image-format.md describes it.
 */

#define BLOCK_SUMS_NAME  "crac-checksums"
#define BLOCK_SUMS_MAGIC "ThawSum1"
#define SUMMED_BLOCK     4096

typedef struct {
    char magic[8];
    uint64_t count, checksum;
    uint64_t sums[];
} BlockSums;

/* Whether every reader of a part checks each piece that it takes, whatever its options are. */
bool part_checks_itself(const Manifest* manifest, const FileRecord* part);

/* How many checksums the object has for a part, and for an image. An image with none has no such object. */
uint64_t block_sums_count_of(const Manifest* manifest, const FileRecord* part);
uint64_t block_sums_count(const Manifest* manifest);

uint64_t block_sums_size(const Manifest* manifest);

/* Returns a file with the object for an image, or -1. */
int block_sums_make(const Image* image, Error* error);

/* Takes an object of the right size. */
bool block_sums_are_whole(const BlockSums* object, const Manifest* manifest);

#endif
