/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_DESCRIPTION_H
#define CRAC_DESCRIPTION_H

#include <stdbool.h>

#include "image/manifest.h"
#include "options.h"
#include "util/error.h"
#include "util/message.h"

/* Puts what the JVM says of itself into a manifest: all but its files. */
bool describe_jvm(Manifest* manifest, const Message* request, const Options* options, Error* error);

#endif
