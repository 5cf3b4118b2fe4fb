/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_IMAGE_READER_H
#define CRAC_IMAGE_READER_H

#include "manifest.h"

/*
 * Reads the manifest in a directory, and returns a descriptor of the published
 * generation or -1. No checkpoint removes that generation while it is open.
 */
int image_open(const char* directory, Manifest* manifest);

/* Whether the generation has all of its files, with their sizes. */
bool image_check_parts(int generation, const Manifest* manifest);

/* Whether every byte of a part is as it was written. */
bool image_verify_part(int generation, const FileRecord* part);

/* Whether the files that the JVM maps or reads are the ones that it had. */
bool image_check_needs(const Manifest* manifest);

#endif
