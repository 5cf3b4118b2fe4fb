/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_ATTACH_H
#define JCRAC_ATTACH_H

#include <stdbool.h>
#include <sys/types.h>

/* Runs a diagnostic command as jcmd would, without starting a JVM for that. The JVM must be of this JDK, and this user's. */
bool attach_execute(pid_t jvm, const char* command);

#endif
