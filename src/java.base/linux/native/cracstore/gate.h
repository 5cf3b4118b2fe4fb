/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_GATE_H
#define CRAC_GATE_H

#include <stdbool.h>

#include "image/download.h"
#include "image/manifest.h"
#include "part_check.h"
#include "util/error.h"
#include "util/file_io.h"

/*
 * The only way into the file of a Download. A block is marked present once its unit has come and is right, or at once
 * if its readers check it themselves. What is present is never written again. Any thread may call these.
 */
typedef struct Gate Gate;

Gate* gate_new(const Manifest* manifest, const PartCheck* checks, Download download);

/* Takes the bytes of a section of the download, which starts at a block and ends at one or with a part. */
bool gate_put(Gate* gate, Section section, const char* bytes, Error* error);

/* Cuts off the blocks at both ends of a section that have come, or that the head will bring. */
Section gate_missing(Gate* gate, Section section);

/* Returns when all is present, which it never is after a put has failed. */
void gate_await_all(Gate* gate);

#endif
