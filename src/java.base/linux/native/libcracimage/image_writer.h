/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_IMAGE_WRITER_H
#define CRAC_IMAGE_WRITER_H

#include "manifest.h"

/* A generation that is being written. Its directory is locked against other writers. */
typedef struct {
    int directory;
    int generation;
    char* name;
    uint64_t allocated;     /* bytes on disk, once it is published */
} ImageWriter;

/* Creates the directory if need be, and an empty generation in it. */
bool image_begin(ImageWriter* writer, const char* directory);

/*
 * Lists the generation's files in the manifest, makes them durable, and then
 * replaces the published image in one step.
 */
bool image_publish(ImageWriter* writer, Manifest* manifest);

/* Removes the generation. The published image stays as it is. */
void image_abandon(ImageWriter* writer);

#endif
