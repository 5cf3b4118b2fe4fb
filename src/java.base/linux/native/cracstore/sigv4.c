/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "credentials.h"
#include "sigv4.h"
#include "transfer.h"
#include "url.h"
#include "util/allocation.h"
#include "util/cleanup.h"

#define ALGORITHM  "AWS4-HMAC-SHA256"
#define HASH_BYTES crypto_hash_sha256_BYTES

typedef struct {
    char text[2 * HASH_BYTES + 1];
} Hex;

static Hex to_hex(const uint8_t* hash) {
    Hex hex;
    sodium_bin2hex(hex.text, sizeof(hex.text), hash, HASH_BYTES);
    return hex;
}

static Hex hash_of(const char* bytes, size_t length) {
    uint8_t hash[HASH_BYTES];
    crypto_hash_sha256(hash, (const uint8_t*) bytes, length);
    return to_hex(hash);
}

/* The result may overwrite the key. */
static void hmac(uint8_t* result, const void* key, size_t key_length, const char* text) {
    crypto_auth_hmacsha256_state state;
    crypto_auth_hmacsha256_init(&state, key, key_length);
    crypto_auth_hmacsha256_update(&state, (const uint8_t*) text, strlen(text));
    crypto_auth_hmacsha256_final(&state, result);
}

/* The key is derived from the secret by each word of the scope in turn. */
static Hex signature_of(const char* text, const char* secret, const char* scope) {
    OWNED char* first_key = format_text("AWS4%s", secret);
    OWNED char* words = copy_text(scope);
    char* rest = words;
    uint8_t key[HASH_BYTES];
    hmac(key, first_key, strlen(first_key), strsep(&rest, "/"));
    while (rest != NULL) {
        hmac(key, key, sizeof(key), strsep(&rest, "/"));
    }
    hmac(key, key, sizeof(key), text);
    return to_hex(key);
}

typedef struct {
    char* lines;
    char* names;
} SignedHeaders;

/* The names must be in lower case, and come in alphabetical order. */
static void add_signed(Transfer* transfer, SignedHeaders* headers, const char* name, const char* value) {
    bool is_first = headers->names == NULL;
    transfer_add_header(transfer, name, value);
    append_text(&headers->lines, "%s%s:%s", is_first ? "" : "\n", name, value);
    append_text(&headers->names, "%s%s", is_first ? "" : ";", name);
}

void sigv4_sign(Transfer* transfer, const Credentials* credentials, const char* region) {
    char stamp[sizeof("YYYYMMDDTHHMMSSZ")];
    time_t now = time(NULL);
    strftime(stamp, sizeof(stamp), "%Y%m%dT%H%M%SZ", gmtime_r(&now, &(struct tm){ 0 }));
    OWNED char* host = url_authority(transfer->url);
    OWNED char* path = url_path(transfer->url);
    char* query = path;
    strsep(&query, "?");
    /* The store compares the body with this hash. */
    Hex body = hash_of(transfer->body ?: "", transfer->body_length);

    SignedHeaders headers = { 0 };
    add_signed(transfer, &headers, "host", host);
    add_signed(transfer, &headers, "x-amz-content-sha256", body.text);
    add_signed(transfer, &headers, "x-amz-date", stamp);
    if (credentials->token != NULL) {
        add_signed(transfer, &headers, "x-amz-security-token", credentials->token);
    }
    OWNED char* canonical = format_text("%s\n%s\n%s\n%s\n\n%s\n%s", transfer->method, path, query ?: "", headers.lines,
                                        headers.names, body.text);
    Hex request = hash_of(canonical, strlen(canonical));
    OWNED char* scope = format_text("%.8s/%s/s3/aws4_request", stamp, region);
    OWNED char* text = format_text(ALGORITHM "\n%s\n%s\n%s", stamp, scope, request.text);
    Hex signature = signature_of(text, credentials->secret, scope);
    OWNED char* value = format_text(ALGORITHM " Credential=%s/%s, SignedHeaders=%s, Signature=%s", credentials->key_id,
                                    scope, headers.names, signature.text);
    transfer_add_header(transfer, "Authorization", value);
    free(headers.lines);
    free(headers.names);
}
