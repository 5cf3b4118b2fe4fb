/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_IMAGE_ACCESS_H
#define CRAC_IMAGE_ACCESS_H

#include "download.h"
#include "sealing.h"
#include "signature.h"

/* The layers between a part and its stored bytes. From the bottom: a download, a signature and a seal. */
typedef struct ImageAccess {
    Manifest stored;
    Download download;      /* its file is -1 if the parts are the generation's */
    /* Hears of each read of stored bytes, by their place in a download. It may be NULL. */
    void (*note)(Section section, void* context);
    void* context;
    Signature* signature;   /* these two may be NULL */
    ImageKey* key;
} ImageAccess;

/* Gives a manifest an access, unless it has one, and returns that. */
ImageAccess* image_access(Manifest* manifest);

/* From here on, only what one of the keys has signed can be read. */
bool image_trust(int generation, Manifest* manifest, const PublicKeys* trusted);

/* Replaces the manifest of a sealed image by the one inside, whose parts can then be read. */
bool image_unseal(int generation, Manifest* manifest, const char* key_file);

/* The manifest as the image's directory has it. */
const Manifest* image_stored_manifest(const Manifest* manifest);

/* Whether what is read from it must not be kept on a disk, or be taken from there unchecked. */
bool image_is_protected(const Manifest* manifest);
bool image_was_sealed(const Manifest* manifest);

/* The bytes of a part, or NULL. */
PageSource* image_open_part(int generation, const Manifest* manifest, const char* part);

/* The name under which CRIU gets a part that holds memory, if it cannot take the file itself. Otherwise NULL. */
const char* image_name_to_unpack(const Manifest* manifest, const char* part);

#endif
