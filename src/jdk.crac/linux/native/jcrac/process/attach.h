/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_ATTACH_H
#define JCRAC_ATTACH_H

#include <sys/types.h>

#include "util/error.h"

/* Runs a diagnostic command as jcmd would, without starting a JVM for that. Returns its output, or NULL. */
char* attach_execute(pid_t jvm, const char* command, Error* error);

#endif
