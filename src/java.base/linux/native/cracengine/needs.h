/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_NEEDS_H
#define CRAC_NEEDS_H

#include "manifest.h"

/* The files that a restore must find unchanged. */

/* Adds those that the JVM maps, other than the ones whose content goes into the image. */
bool needs_add_mapped(Manifest* manifest);

/* Adds the file behind one of the JVM's descriptors, if it is only being read. */
bool needs_add_open(Manifest* manifest, int fd);

#endif
