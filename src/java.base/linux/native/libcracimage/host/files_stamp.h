/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_FILES_STAMP_H
#define CRAC_FILES_STAMP_H

#include <stdint.h>

#include "image/manifest.h"
#include "util/path_set.h"

/*
 * To take the fingerprints of a service's jars reads megabytes. A stamp is a checksum of what the kernel knows of
 * the files that an image needs, and of what they should hold. While it stays the same, none of them has changed, and
 * this user can still read them.
 */
typedef struct {
    uint64_t value;
    /* Those that each restore may make anew, and those that could change without a new change time. */
    PathSet left_out;
} FilesStamp;

/* Takes the earliest time at which the fingerprints are read, in nanoseconds since 1970. */
FilesStamp files_stamp(const Manifest* manifest, int64_t read_at);

void FilesStamp_cleanup(FilesStamp* stamp);

#endif
