/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_OLDER_RELEASE_H
#define CRAC_OLDER_RELEASE_H

#include "cracimage.h"
#include "restore/command.h"
#include "util/error.h"

/* Becomes the java of the JDK that made an older image, with the same command. Returns only with an error. */
void older_release_restore(Image* image, const RestoreCommand* command, const Options* options, Error* error);

#endif
