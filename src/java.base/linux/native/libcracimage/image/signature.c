/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "image/image_layout.h"
#include "image/keys.h"
#include "image/manifest.h"
#include "image/signature.h"
#include "pages/block_source.h"
#include "pages/page_stream.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/parallel.h"
#include "util/progress.h"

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

/* Without what changes when an image is published again, as it is. */
static Manifest signed_form(const Manifest* manifest) {
    Manifest form = manifest_copy(manifest);
    free(form.generation);
    form.generation = copy_text(GENERATION_PREFIX);
    form.part_count = 0;
    for (size_t i = 0; i < manifest->part_count; i++) {
        FileRecord part = form.parts[i];
        if (strcmp(part.path, MARKER_NAME) == 0 || strcmp(part.path, SIGNATURE_NAME) == 0) {
            free(part.path);
        } else {
            form.parts[form.part_count++] = part;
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

static bool hash_batch(size_t batch, void* context, Error* error) {
    const Hashing* hashing = context;
    uint64_t offset = batch * (uint64_t) PAGES_BATCH, length = MIN(PAGES_BATCH, hashing->part->size - offset);
    char bytes[PAGES_BATCH];
    if (!read_at(hashing->fd, bytes, length, offset)) {
        return fail_system(error, "cannot read %s", hashing->part->path);
    }
    for (size_t done = 0; done < length; done += STORED_BLOCK) {
        hash(hashing->hashes + (offset + done) / STORED_BLOCK * HASH_BYTES, bytes + done,
             MIN(STORED_BLOCK, length - done));
    }
    progress_advance(length);
    return true;
}

bool signature_write(int generation, const Manifest* manifest, const SecretKey* key, int fd, Error* error) {
    SCOPED(Manifest) form = signed_form(manifest);
    OWNED char* text = manifest_format(&form);
    Head head = { .statement.text_length = strlen(text) };
    uint64_t length = strlen(text) + hashes_before(&form, form.parts + form.part_count);
    if (length > BODY_LIMIT) {
        return fail(error, "its signature would be larger than the limit of %d MiB", BODY_LIMIT >> 20);
    }
    OWNED uint8_t* body = memcpy(allocate(length), text, strlen(text));
    for (const FileRecord* part = form.parts; part < form.parts + form.part_count; part++) {
        SCOPED_FD file = openat(generation, part->path, O_RDONLY | O_CLOEXEC);
        Hashing hashing = { file, part, body + head.statement.text_length + hashes_before(&form, part) };
        if (!parallel_run(howmany(part->size, PAGES_BATCH), hash_batch, &hashing, error)) {
            return false;
        }
    }
    memcpy(head.statement.magic, MAGIC, sizeof(head.statement.magic));
    hash(head.statement.body_hash, body, length);
    memcpy(head.signer, key->public.signing, sizeof(head.signer));
    crypto_sign_detached(head.signature, NULL, (const uint8_t*) &head.statement, sizeof(head.statement), key->signing);
    if (!write_at(fd, &head, sizeof(head), 0) || !write_at(fd, body, length, sizeof(head))) {
        return fail_system(error, "cannot write " SIGNATURE_NAME);
    }
    return true;
}

static bool altered(const char* what, Error* error) {
    return fail_as(error, ERROR_DAMAGED, "the image has been altered: %s is not as it was signed", what);
}

static bool read_head(Head* head, const PageSource* stored, Error* error) {
    if (stored->size < sizeof(*head)) {
        return altered(SIGNATURE_NAME, error);
    }
    if (!stored->read(stored, (Section){ 0, sizeof(*head) }, (char*) head, error)) {
        return false;
    }
    if (memcmp(head->statement.magic, MAGIC, sizeof(head->statement.magic)) != 0) {
        return fail_as(error, ERROR_DAMAGED, "its signature is damaged, or of a kind that this JDK does not know");
    }
    return true;
}

char* signature_claimant(const PageSource* stored) {
    Head head;
    return read_head(&head, stored, IGNORE_ERROR) ? keys_name(head.signer) : NULL;
}

static bool check_head(const Head* head, const PublicKeys* trusted, Error* error) {
    for (const PublicKey* key = trusted->keys; key < trusted->keys + trusted->count; key++) {
        if (memcmp(key->signing, head->signer, sizeof(head->signer)) == 0) {
            if (crypto_sign_verify_detached(head->signature, (const uint8_t*) &head->statement, sizeof(head->statement),
                                            key->signing)
                != 0) {
                return altered(SIGNATURE_NAME, error);
            }
            return true;
        }
    }
    OWNED char* name = keys_name(head->signer);
    return fail(error, "it is signed by the key %s, which is not trusted", name);
}

bool signature_read(Signature* signature, const PageSource* stored, const Manifest* manifest, const PublicKeys* trusted,
                    Error* error) {
    Head head;
    if (!read_head(&head, stored, error) || !check_head(&head, trusted, error)) {
        return false;
    }
    uint64_t length = stored->size - sizeof(head), text_length = head.statement.text_length;
    if (length > BODY_LIMIT || length < text_length) {
        return altered(SIGNATURE_NAME, error);
    }
    signature->body = allocate(length);
    signature->hashes = signature->body + text_length;
    if (!pages_read(stored, (Section){ sizeof(head), length }, (char*) signature->body, error)) {
        return false;
    }
    uint8_t body_hash[HASH_BYTES];
    hash(body_hash, signature->body, length);
    if (memcmp(body_hash, head.statement.body_hash, sizeof(body_hash)) != 0) {
        return altered(SIGNATURE_NAME, error);
    }
    Manifest* signed_one = &signature->manifest;
    if (!manifest_parse(signed_one, (const char*) signature->body, text_length, error)) {
        return false;
    }
    if (length - text_length != hashes_before(signed_one, signed_one->parts + signed_one->part_count)) {
        return altered(SIGNATURE_NAME, error);
    }
    /* Both are formatted by this release, so another order of the records is no change. */
    SCOPED(Manifest) form = signed_form(manifest);
    OWNED char* present_text = manifest_format(&form);
    OWNED char* signed_text = manifest_format(signed_one);
    if (strcmp(present_text, signed_text) != 0) {
        return altered("its manifest", error);
    }
    return true;
}

void signature_close(Signature* signature) {
    Manifest_cleanup(&signature->manifest);
    free(signature->body);
}

typedef struct {
    BlockSource blocks;
    const uint8_t* hashes;
} SignedPart;

static bool check_block(const BlockSource* source, uint64_t number, const char* stored, size_t length, char* out,
                        Error* error) {
    uint8_t found[HASH_BYTES];
    hash(found, stored, length);
    if (memcmp(found, ((const SignedPart*) source)->hashes + number * HASH_BYTES, sizeof(found)) != 0) {
        OWNED char* block = format_text("block %" PRIu64 " of %s", number, source->source.name);
        return altered(block, error);
    }
    memcpy(out, stored, length);
    return true;
}

PageSource* signed_source(const Signature* signature, const char* part, PageSource* stored, Error* error) {
    const FileRecord* record = manifest_find_part(&signature->manifest, part);
    if (record == NULL || record->size != stored->size) {
        altered(part, error);
        stored->close(stored);
        return NULL;
    }
    SignedPart* checked = allocate(sizeof(*checked));
    checked->hashes = signature->hashes + hashes_before(&signature->manifest, record);
    return block_source(&checked->blocks, stored, 0, check_block);
}
