/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_RECIPIENTS_H
#define CRAC_RECIPIENTS_H

#include <stdbool.h>

#include "image/image_writer.h"
#include "image/keys.h"
#include "options.h"
#include "util/error.h"

/* A checkpoint that is sealed. Its dump stays in memory, so that no plain byte reaches a disk. */

/* Reads the keys of encrypt_to. */
bool recipients_read(const Options* options, PublicKeys* recipients, Error* error);

/* The same, and it refuses what would leave secrets unencrypted. A sealed image is packed. */
bool recipients_choose(Options* options, ImageWriter* writer, Error* error);

#endif
