/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CLASS_PATH_H
#define CRAC_CLASS_PATH_H

#include <stdbool.h>

#include "image/manifest.h"
#include "util/error.h"
#include "util/message.h"

/* Whether the restore command's class path, if it has one, is the image's. */
bool class_path_check(const Manifest* manifest, const Message* command, Error* error);

#endif
