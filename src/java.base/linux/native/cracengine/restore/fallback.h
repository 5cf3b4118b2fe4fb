/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_FALLBACK_H
#define CRAC_FALLBACK_H

#include <stdbool.h>

#include "util/message.h"

/*
 * Ends a restore that has failed: with status 1 or, when the message has a
 * command to fall back on, by becoming that command. Once the restore has begun,
 * this process may have the image's descriptors, signals and directory.
 */
_Noreturn void fail_or_start_normally(const Message* message, const char* cause, bool begun);

#endif
