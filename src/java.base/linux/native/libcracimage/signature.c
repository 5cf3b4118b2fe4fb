/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "block_source.h"
#include "image_layout.h"
#include "parallel.h"
#include "problem.h"
#include "progress.h"
#include "signature.h"

#define MAGIC      "ThawSig1"
#define HASH_BYTES crypto_generichash_BYTES
/* Enough for an image of 127 GiB. */
#define BODY_LIMIT (1 << 30)

/* What the key signs. The body has the manifest's text, and then the hashes. */
typedef struct {
    char magic[8];
    uint64_t text_length;
    uint8_t body_hash[HASH_BYTES];
} Statement;

typedef struct {
    Statement statement;
    uint8_t signer[KEY_BYTES], signature[crypto_sign_BYTES];
} Head;

static void hash(uint8_t* out, const void* bytes, size_t length) {
    crypto_generichash(out, HASH_BYTES, bytes, length, NULL, 0);
}

/* Without what changes when an image is published again, as it is. The result shares its records with the manifest. */
static Manifest signed_form(const Manifest* manifest) {
    Manifest form = *manifest;
    form.generation = GENERATION_PREFIX;
    form.parts = NULL;
    form.part_count = 0;
    for (const FileRecord* part = manifest->parts; part < manifest->parts + manifest->part_count; part++) {
        if (strcmp(part->path, MARKER_NAME) != 0 && strcmp(part->path, SIGNATURE_NAME) != 0) {
            *APPEND(form.parts, form.part_count) = *part;
        }
    }
    return form;
}

static uint64_t hashes_before(const Manifest* form, const FileRecord* end) {
    uint64_t bytes = 0;
    for (const FileRecord* part = form->parts; part < end; part++) {
        bytes += howmany(MIN(part->size, (uint64_t) BODY_LIMIT * STORED_BLOCK), STORED_BLOCK) * HASH_BYTES;
    }
    return bytes;
}

typedef struct {
    int fd;
    const FileRecord* part;
    uint8_t* hashes;
} Hashing;

static bool hash_batch(size_t batch, void* context) {
    const Hashing* hashing = context;
    uint64_t offset = batch * (uint64_t) PAGES_BATCH, length = MIN(PAGES_BATCH, hashing->part->size - offset);
    char bytes[PAGES_BATCH];
    if (!read_at(hashing->fd, bytes, length, offset)) {
        return system_problem("cannot read %s", hashing->part->path);
    }
    for (size_t done = 0; done < length; done += STORED_BLOCK) {
        hash(hashing->hashes + (offset + done) / STORED_BLOCK * HASH_BYTES, bytes + done, MIN(STORED_BLOCK, length - done));
    }
    progress_advance(length);
    return true;
}

bool signature_write(int generation, const Manifest* manifest, const SecretKey* key, int fd) {
    Manifest form = signed_form(manifest);
    char* text = manifest_format(&form);
    Head head = { .statement.text_length = strlen(text) };
    uint64_t length = strlen(text) + hashes_before(&form, form.parts + form.part_count);
    if (length > BODY_LIMIT) {
        return problem("its signature would be larger than the limit of %d MiB", BODY_LIMIT >> 20);
    }
    uint8_t* body = memcpy(allocate(length), text, strlen(text));
    bool ok = true;
    for (const FileRecord* part = form.parts; ok && part < form.parts + form.part_count; part++) {
        Hashing hashing = { openat(generation, part->path, O_RDONLY | O_CLOEXEC), part, body + strlen(text) + hashes_before(&form, part) };
        ok = parallel_run(howmany(part->size, PAGES_BATCH), hash_batch, &hashing);
        close(hashing.fd);
    }
    memcpy(head.statement.magic, MAGIC, sizeof(head.statement.magic));
    hash(head.statement.body_hash, body, length);
    memcpy(head.signer, key->public.signing, sizeof(head.signer));
    crypto_sign_detached(head.signature, NULL, (const uint8_t*) &head.statement, sizeof(head.statement), key->signing);
    return ok && ((write_at(fd, &head, sizeof(head), 0) && write_at(fd, body, length, sizeof(head))) || system_problem("cannot write " SIGNATURE_NAME));
}

static bool altered(const char* what) {
    return problem("the image has been altered: %s is not as it was signed", what);
}

static bool read_head(Head* head, const PageSource* stored) {
    return (stored->size >= sizeof(*head) || altered(SIGNATURE_NAME)) && stored->read(stored, (Section) { 0, sizeof(*head) }, (char*) head)
        && (memcmp(head->statement.magic, MAGIC, sizeof(head->statement.magic)) == 0
            || problem("its signature is damaged, or of a kind that this JDK does not know"));
}

char* signature_claimant(const PageSource* stored) {
    Head head;
    return read_head(&head, stored) ? keys_name(head.signer) : NULL;
}

static bool check_head(const Head* head, const PublicKeys* trusted) {
    for (const PublicKey* key = trusted->keys; key < trusted->keys + trusted->count; key++) {
        if (memcmp(key->signing, head->signer, sizeof(head->signer)) == 0) {
            return crypto_sign_verify_detached(head->signature, (const uint8_t*) &head->statement, sizeof(head->statement), key->signing) == 0
                || altered(SIGNATURE_NAME);
        }
    }
    return problem("it is signed by the key %s, which is not trusted", keys_name(head->signer));
}

bool signature_read(Signature* signature, const PageSource* stored, const Manifest* manifest, const PublicKeys* trusted) {
    Head head;
    if (!read_head(&head, stored) || !check_head(&head, trusted)) {
        return false;
    }
    uint64_t length = stored->size - sizeof(head), text_length = head.statement.text_length;
    if (length > BODY_LIMIT || length < text_length) {
        return altered(SIGNATURE_NAME);
    }
    uint8_t *body = allocate(length), body_hash[HASH_BYTES];
    *signature = (Signature) { .hashes = body + text_length };
    Manifest *signed_one = &signature->manifest, form = signed_form(manifest);
    bool ok = pages_read(stored, (Section) { sizeof(head), length }, (char*) body);
    hash(body_hash, body, length);
    /* Both are formatted by this release, so another order of the records is no change. */
    ok = ok && (memcmp(body_hash, head.statement.body_hash, sizeof(body_hash)) == 0 || altered(SIGNATURE_NAME))
      && manifest_parse(signed_one, (const char*) body, text_length)
      && (length - text_length == hashes_before(signed_one, signed_one->parts + signed_one->part_count) || altered(SIGNATURE_NAME))
      && (strcmp(manifest_format(&form), manifest_format(signed_one)) == 0 || altered("its manifest"));
    if (!ok) {
        free(body);
    }
    return ok;
}

typedef struct {
    BlockSource blocks;
    const uint8_t* hashes;
} SignedPart;

static bool check_block(const BlockSource* source, uint64_t number, const char* stored, size_t length, char* out) {
    uint8_t found[HASH_BYTES];
    hash(found, stored, length);
    if (memcmp(found, ((const SignedPart*) source)->hashes + number * HASH_BYTES, sizeof(found)) != 0) {
        return altered(format_text("block %" PRIu64 " of %s", number, source->source.name));
    }
    memcpy(out, stored, length);
    return true;
}

PageSource* signed_source(const Signature* signature, const char* part, PageSource* stored) {
    const FileRecord* record = manifest_find_part(&signature->manifest, part);
    if (stored == NULL) {
        return NULL;
    } else if (record == NULL || record->size != stored->size) {
        altered(part);
        stored->close(stored);
        return NULL;
    }
    SignedPart* checked = allocate(sizeof(*checked));
    checked->hashes = signature->hashes + hashes_before(&signature->manifest, record);
    return block_source(&checked->blocks, stored, 0, check_block);
}
