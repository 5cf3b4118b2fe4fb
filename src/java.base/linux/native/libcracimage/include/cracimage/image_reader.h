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

/* Fills a zeroed manifest from an open file. */
bool image_read_manifest(int fd, Manifest* manifest);

/* Opens a part that holds memory, or returns NULL. The manifest is NULL for a generation that is being written. */
PageSource* image_open_pages(int generation, const Manifest* manifest, const char* part);

/* Whether the generation has all of its files, with their sizes. */
bool image_check_parts(int generation, const Manifest* manifest);

/* Whether every byte of a part is as it was written. */
bool image_verify_part(int generation, const Manifest* manifest, const FileRecord* part);

/* The same for one that is open. It closes that. */
bool image_verify_opened_part(PageSource* source, const FileRecord* part);

/* The same for CRIU's own small files, whose content it trusts. */
bool image_verify_small_parts(int generation, const Manifest* manifest);

/* Whether a part is one of those. */
bool image_is_small_part(const char* part);

/* Whether every byte of the generation is as it was written. */
bool image_verify(int generation, const Manifest* manifest);

#endif
