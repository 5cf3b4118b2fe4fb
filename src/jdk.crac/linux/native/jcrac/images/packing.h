/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_PACKING_H
#define JCRAC_PACKING_H

#include <getopt.h>
#include <stdbool.h>
#include <stdint.h>

#include "command_line.h"
#include "image/revision.h"
#include "pages/codec.h"
#include "util/error.h"

/* How memory is packed, and the options that say so. */
typedef struct {
    Codec codec;
    uint32_t chunk_size; /* 0 for the codec's default */
    bool is_chosen;      /* whether an option was given */
} Packing;

#define DEFAULT_PACKING ((Packing){ .codec = CODEC_LZ4 })

#define COMPRESSION_OPTION(packing) \
    { "compression", required_argument, parse_compression, packing, 0, 0, NULL }
#define CHUNK_SIZE_OPTION(packing) \
    { "chunk-size", required_argument, parse_chunk_size, packing, 0, 0, NULL }

bool parse_compression(const Option* option, const char* text, Error* error);
bool parse_chunk_size(const Option* option, const char* text, Error* error);

/* The revision that packs an image so, or unpacks it. */
Revision packing_revision(const Packing* packing);

#endif
