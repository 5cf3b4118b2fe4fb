/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_UNPACKER_H
#define CRAC_UNPACKER_H

#include <stdatomic.h>

#include "file_io.h"
#include "packed_file.h"

/*
 * Fills a sparse file from a packed one, piece by piece. Threads need no lock
 * for that: at worst two of them write the same bytes to the same place.
 */
typedef struct {
    PackedFile packed;
    int target;             /* -1 to only check the chunks */
    atomic_bool* done;      /* for each chunk */
} Unpacker;

/* Gives the target, which stays the caller's, its length. Close the unpacker even if this fails. */
bool unpacker_open(Unpacker* unpacker, int generation, const char* part, int target);
void unpacker_close(Unpacker* unpacker);

/* Fills what is still missing of a section. Pages of zeros stay holes. */
bool unpacker_fill(Unpacker* unpacker, Section section);

/* The same for several sections, on all cores. */
bool unpacker_fill_parallel(Unpacker* unpacker, const Section* sections, size_t count);

/* Makes the page at the offset present in the target, even if it is all zeros. */
bool unpacker_fill_page(Unpacker* unpacker, uint64_t offset);

/* Unpacks a whole part. */
bool unpack_part(int generation, const char* part, int target);

#endif
