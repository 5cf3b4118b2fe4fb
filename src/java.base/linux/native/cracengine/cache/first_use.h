/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_FIRST_USE_H
#define CRAC_FIRST_USE_H

#include <sys/types.h>

#include "cracimage.h"
#include "options.h"

/* Watches which pages the first real copy of a cache's image touches, and adds them to it. Failure only costs time. */
void first_use_record(Image* image, pid_t jvm, const Options* options);

#endif
