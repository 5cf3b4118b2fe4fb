/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_RECORDING_H
#define JCRAC_RECORDING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "pages/page_stream.h"
#include "util/error.h"

/* The pages on which a machine faulted first, in that order. They are stored after the end of a packed file. */

#define RECORDING_MAX_PAGES (1 << 22)

typedef struct {
    uint32_t* pages; /* their numbers in the memory */
    size_t count;
} Recording;

/* Leaves it empty if the file has none, or if this fails. */
bool recording_read(Recording* recording, const PageSource* packed, Error* error);

/* Opens the file for recording_write, or returns -1. */
int recording_open(const PageSource* packed, Error* error);

/* Replaces the file's. Those who serve from it, and its layers, are not disturbed. */
bool recording_write(const Recording* recording, const PageSource* packed, int fd, Error* error);

#endif
