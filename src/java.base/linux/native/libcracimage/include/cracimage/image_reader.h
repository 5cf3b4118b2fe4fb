/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_IMAGE_READER_H
#define CRAC_IMAGE_READER_H

#include "manifest.h"
#include "page_stream.h"

/*
 * Reads the manifest in a directory, and returns a descriptor of the published
 * generation or -1. No checkpoint removes that generation while it is open.
 */
int image_open(const char* directory, Manifest* manifest);

/* Opens a part that holds memory, or returns NULL. */
PageSource* image_open_pages(int generation, const char* part);

/* Whether the generation has all of its files, with their sizes. */
bool image_check_parts(int generation, const Manifest* manifest);

/* Whether every byte of a part is as it was written. */
bool image_verify_part(int generation, const FileRecord* part);

/* The same for CRIU's own small files, whose content it trusts. */
bool image_verify_small_parts(int generation, const Manifest* manifest);

/* The same for the whole generation. */
bool image_verify(int generation, const Manifest* manifest);

#endif
