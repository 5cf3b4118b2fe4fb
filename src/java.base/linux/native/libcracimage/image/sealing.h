/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_SEALING_H
#define CRAC_SEALING_H

#include <stdbool.h>
#include <stdint.h>

#include "image/keys.h"
#include "image/manifest.h"
#include "pages/page_stream.h"
#include "util/error.h"

/* The encryption of an image's parts. doc/image-format.md describes it. */

/* Each sealing draws its own. */
typedef struct {
    uint8_t bytes[KEY_BYTES];
} ImageKey;

/* Draws a key, and adds it to the manifest for each recipient. */
bool sealing_begin(ImageKey* key, Manifest* sealed, const PublicKeys* recipients, Error* error);

bool sealing_find_key(ImageKey* key, const Manifest* sealed, const ImageKeys* keys, Error* error);

char* sealed_name(const char* part);

/* Encrypts a part into an empty file. */
bool sealing_write(const ImageKey* key, const char* part, const PageSource* plain, int fd, Error* error);

/* Owns the source of the stored bytes. */
PageSource* sealed_source(const ImageKey* key, const char* part, PageSource* stored);

#endif
