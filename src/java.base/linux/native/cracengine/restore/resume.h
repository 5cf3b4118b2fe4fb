/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_RESUME_H
#define CRAC_RESUME_H

#include "util/message.h"

/*
 * If the pause engine holds a JVM on this directory, hands it the command and
 * exits when its callbacks have run. Otherwise returns.
 */
void resume_held_jvm(const char* directory, const Message* command);

#endif
