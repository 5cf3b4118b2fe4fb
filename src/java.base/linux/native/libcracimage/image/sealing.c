/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <sodium.h>
#include <string.h>
#include <sys/param.h>

#include "image/image_layout.h"
#include "image/keys.h"
#include "image/manifest.h"
#include "image/sealing.h"
#include "pages/block_source.h"
#include "pages/page_stream.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/parallel.h"
#include "util/progress.h"

#define TAG_BYTES    crypto_aead_chacha20poly1305_ietf_ABYTES
#define CONTENT      (STORED_BLOCK - TAG_BYTES)
#define BATCH_BLOCKS (PAGES_BATCH / STORED_BLOCK)

/* No two parts share a key, so a block's number serves as its nonce. The part's size is the associated data. */
typedef struct {
    uint8_t key[crypto_aead_chacha20poly1305_ietf_KEYBYTES];
    uint64_t size;
} Cipher;

typedef struct {
    uint8_t bytes[crypto_aead_chacha20poly1305_ietf_NPUBBYTES];
} Nonce;

static Cipher cipher_for(const ImageKey* key, const char* part, uint64_t size) {
    Cipher cipher = { .size = size };
    crypto_generichash(cipher.key, sizeof(cipher.key), (const uint8_t*) part, strlen(part), key->bytes,
                       sizeof(key->bytes));
    return cipher;
}

static Nonce nonce_for(uint64_t number) {
    Nonce nonce = { .bytes = { 0 } };
    memcpy(nonce.bytes, &number, sizeof(number));
    return nonce;
}

bool sealing_begin(ImageKey* key, Manifest* sealed, const PublicKeys* recipients, Error* error) {
    randombytes_buf(key, sizeof(*key));
    for (const PublicKey* each = recipients->keys; each < recipients->keys + recipients->count; each++) {
        uint8_t box[sizeof(*key) + crypto_box_SEALBYTES];
        if (crypto_box_seal(box, key->bytes, sizeof(key->bytes), each->sealing) != 0) {
            OWNED char* name = keys_name(each->sealing);
            return fail(error, "nothing can be sealed for the key %s", name);
        }
        *APPEND(sealed->recipients, sealed->recipient_count) =
            (Recipient){ keys_name(each->sealing), to_base64(box, sizeof(box)) };
    }
    return true;
}

static bool open_box(ImageKey* key, const Recipient* recipient, const SecretKey* secret) {
    uint8_t box[sizeof(*key) + crypto_box_SEALBYTES];
    if (!from_base64(recipient->box, box, sizeof(box))) {
        return false;
    }
    return crypto_box_seal_open(key->bytes, box, sizeof(box), secret->public.sealing, secret->sealing) == 0;
}

bool sealing_find_key(ImageKey* key, const Manifest* sealed, const ImageKeys* keys, Error* error) {
    OWNED char* name = keys_name(keys->secret.public.sealing);
    bool is_named = false;
    for (size_t i = 0; i < sealed->recipient_count; i++) {
        if (strcmp(sealed->recipients[i].name, name) != 0) {
            continue;
        }
        if (open_box(key, &sealed->recipients[i], &keys->secret)) {
            return true;
        }
        is_named = true;
    }
    if (is_named) {
        return fail_as(error, ERROR_DAMAGED, "the image has been altered: its key cannot be decrypted");
    }
    return fail(error, "it is not sealed for the key %s in %s, but for %.12s%s", name, keys->secret_file,
                sealed->recipients->name, sealed->recipient_count > 1 ? " and others" : "");
}

char* sealed_name(const char* part) {
    return format_text("%s" SEALED_SUFFIX, part);
}

typedef struct {
    Cipher cipher;
    const PageSource* plain;
    int fd;
} Writing;

static bool write_batch(size_t batch, void* context, Error* error) {
    const Writing* writing = context;
    const Cipher* cipher = &writing->cipher;
    uint64_t first = batch * (uint64_t) BATCH_BLOCKS;
    Section section = { first * CONTENT, MIN(BATCH_BLOCKS * CONTENT, cipher->size - first * CONTENT) };
    uint8_t in[PAGES_BATCH], out[PAGES_BATCH];
    if (!writing->plain->read(writing->plain, section, (char*) in, error)) {
        return false;
    }
    size_t count = howmany(section.length, CONTENT);
    for (size_t i = 0; i < count; i++) {
        Nonce nonce = nonce_for(first + i);
        crypto_aead_chacha20poly1305_ietf_encrypt(
            out + i * STORED_BLOCK, NULL, in + i * CONTENT, MIN(CONTENT, section.length - i * CONTENT),
            (const uint8_t*) &cipher->size, sizeof(cipher->size), NULL, nonce.bytes, cipher->key);
    }
    progress_advance(section.length);
    if (!write_at(writing->fd, out, section.length + count * TAG_BYTES, first * STORED_BLOCK)) {
        return fail_system(error, "cannot write %s" SEALED_SUFFIX, writing->plain->name);
    }
    return true;
}

bool sealing_write(const ImageKey* key, const char* part, const PageSource* plain, int fd, Error* error) {
    return parallel_run(howmany(plain->size, BATCH_BLOCKS * CONTENT), write_batch,
                        &(Writing){ cipher_for(key, part, plain->size), plain, fd }, error);
}

typedef struct {
    BlockSource blocks;
    Cipher cipher;
} SealedPart;

static bool decrypt(const BlockSource* source, uint64_t number, const char* stored, size_t length, char* out,
                    Error* error) {
    const Cipher* cipher = &((const SealedPart*) source)->cipher;
    Nonce nonce = nonce_for(number);
    if (crypto_aead_chacha20poly1305_ietf_decrypt((uint8_t*) out, NULL, NULL, (const uint8_t*) stored, length,
                                                  (const uint8_t*) &cipher->size, sizeof(cipher->size), nonce.bytes,
                                                  cipher->key)
        != 0) {
        return fail_as(error, ERROR_DAMAGED,
                       "the image has been altered: block %" PRIu64 " of %s is not as it was sealed", number,
                       source->source.name);
    }
    return true;
}

PageSource* sealed_source(const ImageKey* key, const char* part, PageSource* stored) {
    SealedPart* sealed = allocate(sizeof(*sealed));
    PageSource* source = block_source(&sealed->blocks, stored, TAG_BYTES, decrypt);
    sealed->cipher = cipher_for(key, part, source->size);
    return source;
}
