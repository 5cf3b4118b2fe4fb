/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_OWN_JDK_H
#define CRAC_OWN_JDK_H

#include <stdbool.h>

#include "image/manifest.h"
#include "util/error.h"

/*
 * An image belongs to the JDK that made it, whose files it needs anyway. So whatever runs or judges the JVM of an
 * older image is left to that JDK's own programs.
 */

bool is_of_older_release(const Manifest* manifest);

/* The home of the image's JDK, or NULL. */
char* own_jdk_home(const Manifest* manifest);

/* The path of a program in its bin, or NULL if that JDK is no longer as it was. */
char* own_jdk_program(const Manifest* manifest, const char* name, Error* error);

#endif
