/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_RECIPIENTS_H
#define CRAC_RECIPIENTS_H

#include "criu.h"

/* A checkpoint that is sealed. Its dump stays in memory, so that no plain byte reaches a disk. */

/* Reads the keys of encrypt_to. */
bool recipients_read(const Options* options, PublicKeys* recipients);

/* The same, and it refuses what would leave secrets unencrypted. A sealed image is packed. */
bool recipients_choose(Options* options, ImageWriter* writer);

/* Starts CRIU, and returns when it has handed over its last file. Its pid is positive if it must be waited for. */
bool recipients_dump(Criu* criu, Strings* command, const Options* options, const ImageWriter* writer);

#endif
