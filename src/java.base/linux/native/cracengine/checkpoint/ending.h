/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_ENDING_H
#define CRAC_ENDING_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "util/error.h"

/* Notices that a JVM which cannot speak for itself has been told to end. */

/* The JVM's signal handler sets the int at that address. */
void ending_watch(pid_t jvm, uint64_t flag);

/* Returns false, with an error, once such a signal has been caught or is pending. */
bool ending_is_absent(Error* error);

#endif
