/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* jcrac pack and unpack. */

#include <stdio.h>

#include "command_line.h"
#include "commands.h"
#include "cracimage.h"
#include "image/manifest.h"
#include "image/revision.h"
#include "images/opening.h"
#include "images/packing.h"
#include "pages/codec.h"
#include "util/cleanup.h"
#include "util/error.h"

static bool convert(Invocation* invocation, const Option* options, const Packing* packing, Error* error) {
    const char* directory;
    if (!take_options(invocation, options, error) || !take_image(invocation, &directory, error)) {
        return false;
    }
    SCOPED(Image)* image = open_unsealed(invocation, directory, error);
    if (image == NULL) {
        return false;
    }
    if (packing->codec == CODEC_NONE && !manifest_is_packed(image_manifest(image))) {
        printf("%s is not packed.\n", directory);
        return true;
    }
    Revision revision = packing_revision(packing);
    uint64_t allocated;
    if (!revision_publish(image, &revision, &allocated, error)) {
        return false;
    }
    if (packing->codec == CODEC_NONE) {
        printf("Unpacked %s: %.1f MiB\n", directory, in_mib(allocated));
    } else {
        printf("Packed %s with %s: %.1f MiB\n", directory, codec_name(packing->codec), in_mib(allocated));
    }
    return true;
}

static bool pack(Invocation* invocation, Error* error) {
    Packing packing = DEFAULT_PACKING;
    const Option options[] = { COMPRESSION_OPTION(&packing), CHUNK_SIZE_OPTION(&packing), END_OF_OPTIONS };
    return convert(invocation, options, &packing, error);
}

static bool unpack(Invocation* invocation, Error* error) {
    return convert(invocation, NULL, &(Packing){ .codec = CODEC_NONE }, error);
}

const Command PACK_COMMAND = {
    .name = "pack",
    .run = pack,
    .help = "  pack [--compression lz4|zstd] [--chunk-size KIB] IMAGE\n"
            "      Compress it. The default is lz4.\n",
};

const Command UNPACK_COMMAND = {
    .name = "unpack",
    .run = unpack,
    .help = "  unpack IMAGE\n"
            "      Undo pack.\n",
};
