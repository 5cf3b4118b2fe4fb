/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_LABELS_H
#define CRAC_LABELS_H

#include <stdbool.h>

#include "image/manifest.h"
#include "util/error.h"
#include "util/message.h"

/* Whether the image has each label that a restore command requires. */
bool labels_check(const Manifest* manifest, const Message* command, Error* error);

#endif
