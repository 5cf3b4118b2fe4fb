/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CHECKS_H
#define CRAC_CHECKS_H

#include <stdbool.h>

#include "cracimage.h"
#include "options.h"
#include "util/error.h"
#include "util/message.h"

/* Whether this command may restore an image on this CPU. Nothing is changed. The host's files are checked later, under
 * their locks. */
bool checks_pass(const Image* image, const Message* command, const Options* options, Error* error);

/* For -XX:+ShowCPUFeatures. */
void cpu_features_print(const char* list);

#endif
