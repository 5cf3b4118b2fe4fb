/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CRIU_DUMP_H
#define CRAC_CRIU_DUMP_H

#include <stdbool.h>

#include "criu/post_dump.h"
#include "image/image_writer.h"
#include "image/manifest.h"
#include "options.h"
#include "util/error.h"
#include "util/message.h"

/* CRIU's part in a checkpoint. */
typedef struct {
    const Manifest* manifest;
    const Options* options;
    const ImageWriter* writer;
    const Message* request;
} Dump;

/* Dumps the JVM, and leaves it running. The step is done meanwhile, since CRIU keeps only one core busy. */
bool criu_dump_and_leave(const Dump* dump, Step step, void* context, Error* error);

/* Dumps the JVM, and ends it if the step succeeds. That is done while CRIU holds the processes. */
bool criu_dump_and_end(const Dump* dump, Step step, void* context, Error* error);

#endif
