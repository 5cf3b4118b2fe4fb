/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CODEC_H
#define CRAC_CODEC_H

#include <stdbool.h>
#include <stddef.h>

#include "util/error.h"

/* The numbers are part of the packed format. */
typedef enum { CODEC_NONE, CODEC_LZ4, CODEC_ZSTD, CODEC_COUNT } Codec;

const char* codec_name(Codec codec);
bool codec_parse(const char* name, Codec* codec, Error* error);

/* Returns the compressed length, or 0 if that would be more than the capacity. */
size_t codec_compress(Codec codec, const char* in, size_t length, char* out, size_t capacity);

/* Whether the input yields exactly that many bytes. */
bool codec_decompress(Codec codec, const char* in, size_t length, char* out, size_t out_length);

#endif
