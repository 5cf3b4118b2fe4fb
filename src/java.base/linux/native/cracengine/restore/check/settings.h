/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_SETTINGS_H
#define CRAC_SETTINGS_H

#include <stdbool.h>

#include "image/manifest.h"
#include "util/message.h"

/* The flags of the JVM that the engine has to know at a restore. The command's value wins over the image's. */

bool settings_exit_on_failure(const Manifest* manifest, const Message* command);
bool settings_take_directory(const Manifest* manifest, const Message* command);

#endif
