/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_SIGNATURE_H
#define CRAC_SIGNATURE_H

#include <stdbool.h>
#include <stdint.h>

#include "image/keys.h"
#include "image/manifest.h"
#include "pages/page_stream.h"
#include "util/error.h"

/* A signature covers the manifest, and a hash of each block of each part. doc/image-format.md describes it. */

/* One that a trusted key has made. */
typedef struct {
    Manifest manifest; /* as it was signed */
    uint8_t* body;
    const uint8_t* hashes; /* in the body */
} Signature;

/* Writes one for the files of a generation into an empty file. */
bool signature_write(int generation, const Manifest* manifest, const SecretKey* key, int fd, Error* error);

/* Fails unless one of the keys has signed this very manifest. Takes a zeroed one, which is closed in any case. */
bool signature_read(Signature* signature, const PageSource* stored, const Manifest* manifest, const PublicKeys* trusted,
                    Error* error);

void signature_close(Signature* signature);

/* The name of the key that claims to have made it, or NULL. */
char* signature_claimant(const PageSource* stored);

/* Gives only bytes that were signed. Owns the other source. Returns NULL if it fails. */
PageSource* signed_source(const Signature* signature, const char* part, PageSource* stored, Error* error);

#endif
