/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "image/keys.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/strings_list.h"

#define PUBLIC_WORD "thaw-public-key-1"
#define SECRET_WORD "thaw-secret-key-1"
#define FILE_LIMIT  4096
#define NAME_BYTES  9
#define UTF8_MARK   "\xef\xbb\xbf"
#define SPACE       " \t\r\n"

/* Both files end with the start of the hash of their keys, so that a mistyped key seals nothing. */
typedef struct {
    uint8_t sealing[KEY_BYTES], signing[KEY_BYTES], check[8];
} Content;

char* to_base64(const void* bytes, size_t length) {
    size_t size = sodium_base64_ENCODED_LEN(length, sodium_base64_VARIANT_ORIGINAL);
    return sodium_bin2base64(allocate(size), size, bytes, length, sodium_base64_VARIANT_ORIGINAL);
}

bool from_base64(const char* text, void* bytes, size_t length) {
    size_t found;
    return sodium_base642bin(bytes, length, text, strlen(text), SPACE, &found, NULL, sodium_base64_VARIANT_ORIGINAL)
               == 0
           && found == length;
}

char* keys_name(const uint8_t* key) {
    return to_base64(key, NAME_BYTES);
}

/* It chooses the fastest code for this CPU. */
static void start_library(void) {
    if (sodium_init() < 0) {
        abort();
    }
}

static Content with_check(Content content) {
    uint8_t hash[crypto_generichash_BYTES];
    crypto_generichash(hash, sizeof(hash), (const uint8_t*) &content, offsetof(Content, check), NULL, 0);
    memcpy(content.check, hash, sizeof(content.check));
    return content;
}

static bool read_content(Content* content, const char* path, const char* word, Error* error) {
    bool is_secret = strcmp(word, SECRET_WORD) == 0;
    /* Any user can read a command line, and a log is no place for it either. */
    if (strstr(path, SECRET_WORD) != NULL) {
        return fail(error, "a secret key was given in the place of a path; give the path of its file");
    }
    char bytes[FILE_LIMIT + 1] = "";
    SCOPED(FILE)* file = fopen(path, "re");
    if (file == NULL || (fread(bytes, 1, FILE_LIMIT, file) == 0 && ferror(file))) {
        return fail_system(error, "cannot read the key %s", path);
    }
    start_library();
    const char* text = bytes + (strncmp(bytes, UTF8_MARK, strlen(UTF8_MARK)) == 0 ? strlen(UTF8_MARK) : 0);
    text += strspn(text, SPACE);
    if (strncmp(text, is_secret ? PUBLIC_WORD : SECRET_WORD, strlen(word)) == 0) {
        return fail(error,
                    is_secret ? "%s is a public key, and the secret one is needed: NAME.key"
                              : "%s is a secret key, and the public one is needed: NAME.pub",
                    path);
    }
    if (strncmp(text, word, strlen(word)) != 0) {
        return fail(error, "%s is not a key from jcrac keygen: that is ASCII text, and starts with %s", path, word);
    }
    bool is_whole = from_base64(text + strlen(word), content, sizeof(*content));
    Content checked = with_check(*content);
    if (!is_whole || memcmp(&checked, content, sizeof(checked)) != 0) {
        return fail_as(error, ERROR_DAMAGED, "the key in %s is damaged, or is not all that the file holds", path);
    }
    return true;
}

bool keys_add_public(PublicKeys* list, const char* path, Error* error) {
    Content content = { 0 };
    if (!read_content(&content, path, PUBLIC_WORD, error)) {
        return false;
    }
    memcpy(APPEND(list->keys, list->count), &content, sizeof(PublicKey));
    return true;
}

static SecretKey expand(const Content* seeds) {
    SecretKey key;
    crypto_box_seed_keypair(key.public.sealing, key.sealing, seeds->sealing);
    crypto_sign_seed_keypair(key.public.signing, key.signing, seeds->signing);
    return key;
}

bool keys_read_secret(SecretKey* key, const char* path, Error* error) {
    Content seeds = { 0 };
    if (!read_content(&seeds, path, SECRET_WORD, error)) {
        return false;
    }
    *key = expand(&seeds);
    return true;
}

bool keys_add_all_public(PublicKeys* list, const Strings* paths, Error* error) {
    for (size_t i = 0; i < paths->count; i++) {
        if (!keys_add_public(list, paths->items[i], error)) {
            return false;
        }
    }
    return true;
}

bool keys_read(ImageKeys* keys, const Strings* trusted_files, const char* secret_file, Error* error) {
    *keys = (ImageKeys){ .secret_file = secret_file };
    if (!keys_add_all_public(&keys->trusted, trusted_files, error)) {
        return false;
    }
    if (secret_file == NULL) {
        return true;
    }
    return keys_read_secret(&keys->secret, secret_file, error);
}

void PublicKeys_cleanup(PublicKeys* list) {
    free(list->keys);
    *list = (PublicKeys){ 0 };
}

void ImageKeys_cleanup(ImageKeys* keys) {
    PublicKeys_cleanup(&keys->trusted);
    sodium_memzero(&keys->secret, sizeof(keys->secret));
}

static char* format_content(const char* word, Content content) {
    content = with_check(content);
    OWNED char* text = to_base64(&content, sizeof(content));
    return format_text("%s %s\n", word, text);
}

char* keys_format_public(const PublicKey* key) {
    Content content = { 0 };
    memcpy(&content, key, sizeof(*key));
    return format_content(PUBLIC_WORD, content);
}

void keys_generate(char** secret, char** public) {
    Content seeds;
    start_library();
    randombytes_buf(&seeds, sizeof(seeds));
    SecretKey key = expand(&seeds);
    *secret = format_content(SECRET_WORD, seeds);
    *public = keys_format_public(&key.public);
}
