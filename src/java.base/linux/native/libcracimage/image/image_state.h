/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_IMAGE_STATE_H
#define CRAC_IMAGE_STATE_H

#include "cracimage.h"
#include "image/download.h"
#include "image/manifest.h"
#include "image/sealing.h"
#include "image/signature.h"
#include "util/file_io.h"

/* Only for the files that implement cracimage.h. */
struct Image {
    char* directory;
    int generation;
    Download download; /* its file is -1 if there is none */
    Manifest stored;
    Signature* signature; /* NULL until a trusted key has vouched for it */
    ImageKey* key;        /* NULL until it is unsealed */
    Manifest unsealed;
    Manifest* manifest; /* the stored one, the signature's or the unsealed one */
    void (*note)(Section section, void* context);
    void* context;
};

#endif
