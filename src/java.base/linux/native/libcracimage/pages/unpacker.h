/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_UNPACKER_H
#define CRAC_UNPACKER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "pages/page_stream.h"
#include "util/error.h"
#include "util/file_io.h"

/*
 * Fills a sparse file from a source, piece by piece. Threads need no lock
 * for that: at worst two of them write the same bytes to the same place.
 */
typedef struct {
    PageSource* source;
    int target;
    atomic_bool* done; /* for each unit of the source */
} Unpacker;

/* Gives the target, which stays the caller's, its length. Takes the source, or NULL. Clean it up even if this fails. */
bool unpacker_open(Unpacker* unpacker, PageSource* source, int target, Error* error);
void Unpacker_cleanup(Unpacker* unpacker);

/* Fills what is still missing of a section. Pages of zeros stay holes. */
bool unpacker_fill(Unpacker* unpacker, Section section, Error* error);

/* The same for several sections, on all cores. */
bool unpacker_fill_parallel(Unpacker* unpacker, const Section* sections, size_t count, Error* error);

/* Notes that another unpacker has filled a section of the same target. */
void unpacker_skip(Unpacker* unpacker, Section section);

/* Makes the page at the offset present in the target, even if it is all zeros. */
bool unpacker_fill_page(Unpacker* unpacker, uint64_t offset, Error* error);

#endif
