/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <lz4hc.h>
#include <pthread.h>
#include <stdlib.h>
#include <strings.h>
#include <zstd.h>

#include "pages/codec.h"
#include "util/allocation.h"
#include "util/error.h"

static const char* const NAMES[CODEC_COUNT] = { "none", "lz4", "zstd" };

/* A thread makes each when it first needs it, and frees both as it ends. */
typedef struct {
    ZSTD_CCtx* compressing;
    ZSTD_DCtx* decompressing;
} Contexts;

static pthread_key_t contexts_key;

static void free_contexts(void* argument) {
    Contexts* contexts = argument;
    ZSTD_freeCCtx(contexts->compressing);
    ZSTD_freeDCtx(contexts->decompressing);
    free(contexts);
}

static void make_key(void) {
    if (pthread_key_create(&contexts_key, free_contexts) != 0) {
        abort();
    }
}

static Contexts* own_contexts(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_key);
    Contexts* contexts = pthread_getspecific(contexts_key);
    if (contexts == NULL) {
        contexts = allocate(sizeof(*contexts));
        if (pthread_setspecific(contexts_key, contexts) != 0) {
            abort();
        }
    }
    return contexts;
}

const char* codec_name(Codec codec) {
    return NAMES[codec];
}

bool codec_parse(const char* name, Codec* codec, Error* error) {
    for (*codec = CODEC_NONE; *codec < CODEC_COUNT; (*codec)++) {
        if (strcasecmp(name, NAMES[*codec]) == 0) {
            return true;
        }
    }
    return fail(error, "the compression is lz4, zstd or none, not '%s'", name);
}

size_t codec_compress(Codec codec, const char* in, size_t length, char* out, size_t capacity) {
    if (codec == CODEC_LZ4) {
        /* Its longer matches also decompress faster than those of plain LZ4. */
        return (size_t) LZ4_compress_HC(in, out, (int) length, (int) capacity, LZ4HC_CLEVEL_MIN);
    }
    Contexts* contexts = own_contexts();
    if (contexts->compressing == NULL) {
        contexts->compressing = allocated(ZSTD_createCCtx());
    }
    size_t result = ZSTD_compressCCtx(contexts->compressing, out, capacity, in, length, ZSTD_CLEVEL_DEFAULT);
    return ZSTD_isError(result) ? 0 : result;
}

bool codec_decompress(Codec codec, const char* in, size_t length, char* out, size_t out_length) {
    if (codec == CODEC_LZ4) {
        return LZ4_decompress_safe(in, out, (int) length, (int) out_length) == (int) out_length;
    }
    Contexts* contexts = own_contexts();
    if (contexts->decompressing == NULL) {
        contexts->decompressing = allocated(ZSTD_createDCtx());
    }
    return ZSTD_decompressDCtx(contexts->decompressing, out, out_length, in, length) == out_length;
}
