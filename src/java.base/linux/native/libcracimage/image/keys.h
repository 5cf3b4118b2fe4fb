/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_KEYS_H
#define CRAC_KEYS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/error.h"
#include "util/strings_list.h"

/* The files of jcrac keygen. Each holds an X25519 key for sealing, and an Ed25519 key for signing. */

#define KEY_BYTES 32

typedef struct {
    uint8_t sealing[KEY_BYTES], signing[KEY_BYTES];
} PublicKey;

typedef struct {
    uint8_t sealing[KEY_BYTES], signing[2 * KEY_BYTES];
    PublicKey public;
} SecretKey;

typedef struct {
    PublicKey* keys;
    size_t count;
} PublicKeys;

/* What unlocks an image. */
typedef struct {
    PublicKeys trusted;
    const char* secret_file; /* NULL if there is no secret key */
    SecretKey secret;
} ImageKeys;

/* Reads the files of the public keys to trust, and that of the secret one, which may be NULL. */
bool keys_read(ImageKeys* keys, const Strings* trusted_files, const char* secret_file, Error* error);

void ImageKeys_cleanup(ImageKeys* keys);
void PublicKeys_cleanup(PublicKeys* list);

/* No error quotes what a file holds. */
bool keys_add_public(PublicKeys* list, const char* path, Error* error);
bool keys_add_all_public(PublicKeys* list, const Strings* paths, Error* error);
bool keys_read_secret(SecretKey* key, const char* path, Error* error);

/* The texts of the two files of a new pair. */
void keys_generate(char** secret, char** public);

/* The text of a public key's file. */
char* keys_format_public(const PublicKey* key);

/* How manifests and messages name one of the keys in a public file. */
char* keys_name(const uint8_t* key);

char* to_base64(const void* bytes, size_t length);

/* Whether the text yields exactly that many bytes. */
bool from_base64(const char* text, void* bytes, size_t length);

#endif
