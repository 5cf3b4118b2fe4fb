/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <strings.h>

#include <lz4hc.h>
#include <zstd.h>

#include "codec.h"
#include "problem.h"

static const char* const NAMES[CODEC_COUNT] = { "none", "lz4", "zstd" };

const char* codec_name(Codec codec) {
    return NAMES[codec];
}

bool codec_parse(const char* name, Codec* codec) {
    for (*codec = CODEC_NONE; *codec < CODEC_COUNT; (*codec)++) {
        if (strcasecmp(name, NAMES[*codec]) == 0) {
            return true;
        }
    }
    return problem("the compression is lz4, zstd or none, not '%s'", name);
}

size_t codec_compress(Codec codec, const char* in, size_t length, char* out, size_t capacity) {
    if (codec == CODEC_LZ4) {
        /* Its longer matches also decompress faster than those of plain LZ4. */
        return (size_t) LZ4_compress_HC(in, out, (int) length, (int) capacity, LZ4HC_CLEVEL_MIN);
    }
    static _Thread_local ZSTD_CCtx* context;
    context = context != NULL ? context : allocated(ZSTD_createCCtx());
    size_t result = ZSTD_compressCCtx(context, out, capacity, in, length, ZSTD_CLEVEL_DEFAULT);
    return ZSTD_isError(result) ? 0 : result;
}

bool codec_decompress(Codec codec, const char* in, size_t length, char* out, size_t out_length) {
    if (codec == CODEC_LZ4) {
        return LZ4_decompress_safe(in, out, (int) length, (int) out_length) == (int) out_length;
    }
    static _Thread_local ZSTD_DCtx* context;
    context = context != NULL ? context : allocated(ZSTD_createDCtx());
    return ZSTD_decompressDCtx(context, out, out_length, in, length) == out_length;
}
