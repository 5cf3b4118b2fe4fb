/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_KEYS_H
#define CRAC_KEYS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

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

/* No problem quotes what a file holds. */
bool keys_add_public(PublicKeys* list, const char* path);
bool keys_read_secret(SecretKey* key, const char* path);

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
