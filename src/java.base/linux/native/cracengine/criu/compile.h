/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_COMPILE_H
#define CRAC_COMPILE_H

#include <stdbool.h>

#include "criu/dumped_memory.h"
#include "host/host_libc.h"
#include "image/image_writer.h"
#include "image/manifest.h"
#include "util/error.h"

/* Replaces CRIU's files, but for the pages, by a ProcessPlan. It fails if they hold what no plan can express. */
bool compile_dump(const ImageWriter* writer, const Manifest* manifest, const DumpedMemory* memory, const HostLibc* libc,
                  Error* error);

#endif
