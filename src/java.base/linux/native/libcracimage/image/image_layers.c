/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* Stacks the sources between a part and its stored bytes. From the bottom: a download, a signature and a seal. */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "cracimage.h"
#include "image/download.h"
#include "image/first_pages.h"
#include "image/image_layout.h"
#include "image/image_state.h"
#include "image/keys.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "image/sealing.h"
#include "image/signature.h"
#include "pages/packed_file.h"
#include "pages/page_stream.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"

typedef struct {
    PageSource source;
    const Image* image;
    uint64_t place; /* in a download */
} StoredPart;

static bool read_stored(const PageSource* source, Section section, char* out, Error* error) {
    const StoredPart* part = (const StoredPart*) source;
    const Image* image = part->image;
    Section placed = { part->place + section.offset, section.length };
    if (image->note != NULL) {
        image->note(placed, image->context);
    }
    if (!download_await(&image->download, placed, error)) {
        return false;
    }
    uint64_t offset = image_download(image) != NULL ? placed.offset : section.offset;
    if (!read_at(source->fd, out, section.length, offset)) {
        return fail_system(error, "cannot read %s", source->name);
    }
    return true;
}

static void close_stored(PageSource* source) {
    close(source->fd);
    free(source);
}

/* Takes a record of the stored manifest. */
static PageSource* open_stored(const Image* image, const FileRecord* record, Error* error) {
    const Download* download = image_download(image);
    uint64_t place = download != NULL || image->note != NULL ? download_offset(&image->stored, record) : 0;
    if (record->size >= DOWNLOAD_LIMIT - place) {
        fail_as(error, ERROR_DAMAGED, "the image is damaged: %s has an impossible size", record->path);
        return NULL;
    }
    int fd = download != NULL ? fcntl(download->file, F_DUPFD_CLOEXEC, 0)
                              : openat(image->generation, record->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 && errno == EWOULDBLOCK) {
        /* It is a regular file, on which a file server has a lease. */
        fd = openat(image->generation, record->path, O_RDONLY | O_CLOEXEC);
    }
    if (fd < 0) {
        fail_system(error, "cannot open %s", record->path);
        return NULL;
    }
    StoredPart* part = allocate(sizeof(*part));
    part->image = image;
    part->place = place;
    part->source = (PageSource){
        .name = record->path,
        .size = record->size,
        .unit = PAGE_BYTES,
        .fd = fd,
        .read = read_stored,
        .piece_at = download != NULL ? pages_all_raw : pages_by_holes,
        .close = close_stored,
    };
    return &part->source;
}

static PageSource* open_stored_by_name(const Image* image, const char* name, Error* error) {
    const FileRecord* record = manifest_find_part(&image->stored, name);
    if (record == NULL) {
        fail_as(error, ERROR_DAMAGED, "the image is incomplete: its manifest lacks %s", name);
        return NULL;
    }
    return open_stored(image, record, error);
}

static PageSource* open_layers(const Image* image, const char* part, Error* error) {
    OWNED char* name = image->key != NULL ? sealed_name(part) : copy_text(part);
    PageSource* source = open_stored_by_name(image, name, error);
    if (source != NULL && image->signature != NULL) {
        source = signed_source(image->signature, name, source, error);
    }
    if (source != NULL && image->key != NULL) {
        source = sealed_source(image->key, part, source);
    }
    return source;
}

PageSource* image_open_part(const Image* image, const FileRecord* part, Error* error) {
    if (image->manifest == &image->stored) {
        return open_stored(image, part, error);
    }
    SCOPED(PageSource)* source = open_layers(image, part->path, error);
    if (source != NULL && source->size != part->size) {
        fail_as(error, ERROR_DAMAGED, "the image has been altered: %s has another length than it had", source->name);
        return NULL;
    }
    return TAKE(source);
}

PageSource* image_open_pages(const Image* image, const FileRecord* part, Error* error) {
    PageSource* stored = image_open_part(image, part, error);
    if (!is_packed_name(part->path)) {
        return stored;
    }
    /* Damage that is found now refuses a restore, and later it would end the copy. */
    SCOPED(PageSource)* source = packed_source(stored, error);
    if (source == NULL || !packed_load_index(source, error)) {
        return NULL;
    }
    if (part == manifest_memory_part(image->manifest) && first_pages_are_in(image)) {
        return first_pages_lay_over(TAKE(source), image, error);
    }
    return TAKE(source);
}

static void use_manifest(Image* image, Manifest* manifest) {
    free(manifest->generation);
    manifest->generation = copy_text(image->stored.generation);
    image->manifest = manifest;
}

static bool trust(Image* image, const PublicKeys* trusted, Error* error) {
    const FileRecord* record = manifest_find_part(&image->stored, SIGNATURE_NAME);
    if (record == NULL) {
        return fail(error, "it is not signed; jcrac sign does that");
    }
    SCOPED(PageSource)* stored = open_stored(image, record, error);
    OWNED Signature* signature = allocate(sizeof(*signature));
    if (stored == NULL || !signature_read(signature, stored, &image->stored, trusted, error)) {
        signature_close(signature);
        return false;
    }
    image->signature = TAKE(signature);
    use_manifest(image, &image->signature->manifest);
    return true;
}

static bool unseal(Image* image, const ImageKeys* keys, Error* error) {
    image->key = allocate(sizeof(ImageKey));
    if (!sealing_find_key(image->key, image->manifest, keys, error)) {
        return false;
    }
    SCOPED(PageSource)* source = open_layers(image, MANIFEST_NAME, error);
    if (source == NULL) {
        return false;
    }
    if (source->size > MANIFEST_LIMIT) {
        return fail(error, "its manifest is larger than the limit of %d MiB", MANIFEST_LIMIT >> 20);
    }
    OWNED char* text = allocate(source->size);
    if (!pages_read(source, (Section){ 0, source->size }, text, error)) {
        return false;
    }
    if (!manifest_parse(&image->unsealed, text, source->size, error)) {
        return false;
    }
    if (image->unsealed.recipient_count > 0) {
        return fail_as(error, ERROR_DAMAGED, "its manifest is damaged: it is sealed twice");
    }
    use_manifest(image, &image->unsealed);
    return true;
}

bool image_unlock(Image* image, const ImageKeys* keys, Error* error) {
    if (keys->trusted.count > 0 && !trust(image, &keys->trusted, error)) {
        return false;
    }
    if (image_is_locked(image) && keys->secret_file != NULL) {
        return unseal(image, keys, error);
    }
    return true;
}
