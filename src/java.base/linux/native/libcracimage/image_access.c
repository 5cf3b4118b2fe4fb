/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "image_access.h"
#include "image_layout.h"
#include "page_names.h"
#include "problem.h"

typedef struct {
    PageSource source;
    const ImageAccess* access;
    uint64_t place;         /* in a download */
} StoredPart;

ImageAccess* image_access(Manifest* manifest) {
    if (manifest->access == NULL) {
        ImageAccess* access = allocate(sizeof(*access));
        *access = (ImageAccess) { .stored = *manifest, .download = { -1, -1, NULL } };
        manifest->access = access;
    }
    return manifest->access;
}

static bool read_stored(const PageSource* source, Section section, char* out) {
    const StoredPart* part = (const StoredPart*) source;
    const ImageAccess* access = part->access;
    Section placed = { part->place + section.offset, section.length };
    if (access->note != NULL) {
        access->note(placed, access->context);
    }
    return download_await(&access->download, placed)
        && (read_at(source->fd, out, section.length, access->download.file >= 0 ? placed.offset : section.offset)
            || system_problem("cannot read %s", source->name));
}

static void close_stored(PageSource* source) {
    close(source->fd);
    free(source);
}

static PageSource* open_stored(int generation, const ImageAccess* access, const char* name) {
    const FileRecord* record = manifest_find_part(&access->stored, name);
    if (record == NULL || download_offset(&access->stored, record + 1) == DOWNLOAD_LIMIT) {
        problem(record == NULL ? "the image is incomplete: its manifest lacks %s" : "the image is damaged: %s has an impossible size", name);
        return NULL;
    }
    int fd = access->download.file >= 0 ? fcntl(access->download.file, F_DUPFD_CLOEXEC, 0) : openat(generation, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) {
        system_problem("cannot open %s", name);
        return NULL;
    }
    StoredPart* part = allocate(sizeof(*part));
    *part = (StoredPart) { { .name = record->path, .size = record->size, .unit = PAGE_BYTES, .fd = fd, .channel = access->download.channel,
                             .read = read_stored, .piece_at = pages_all_raw, .close = close_stored },
                           access, download_offset(&access->stored, record) };
    return &part->source;
}

static PageSource* open_layers(int generation, const ImageAccess* access, const char* part) {
    const char* name = access->key != NULL ? sealed_name(part) : part;
    PageSource* source = open_stored(generation, access, name);
    source = access->signature != NULL ? signed_source(access->signature, name, source) : source;
    return access->key != NULL ? sealed_source(access->key, part, source) : source;
}

PageSource* image_open_part(int generation, const Manifest* manifest, const char* part) {
    if (manifest == NULL || manifest->access == NULL) {
        return plain_source(openat(generation, part, O_RDONLY | O_CLOEXEC), part);
    }
    const FileRecord* record = manifest_find_part(manifest, part);
    PageSource* source = open_layers(generation, manifest->access, part);
    if (source != NULL && (record == NULL || record->size != source->size)) {
        problem("the image has been altered: %s has another length than it had", source->name);
        source->close(source);
        return NULL;
    }
    return source;
}

bool image_trust(int generation, Manifest* manifest, const PublicKeys* trusted) {
    if (manifest_find_part(manifest, SIGNATURE_NAME) == NULL) {
        return problem("it is not signed; jcrac sign does that");
    }
    ImageAccess* access = image_access(manifest);
    Signature* signature = allocate(sizeof(*signature));
    PageSource* stored = open_stored(generation, access, SIGNATURE_NAME);
    bool ok = stored != NULL && signature_read(signature, stored, manifest, trusted);
    if (stored != NULL) {
        stored->close(stored);
    }
    if (ok) {
        access->signature = signature;
        *manifest = signature->manifest;
        manifest->generation = access->stored.generation;
        manifest->access = access;
    }
    return ok;
}

bool image_unseal(int generation, Manifest* manifest, const char* key_file) {
    ImageAccess* access = image_access(manifest);
    access->key = allocate(sizeof(ImageKey));
    PageSource* source = sealing_find_key(access->key, manifest, key_file) ? open_layers(generation, access, MANIFEST_NAME) : NULL;
    if (source == NULL) {
        return false;
    }
    char* text = source->size <= MANIFEST_LIMIT ? allocate(source->size) : NULL;
    Manifest inner = { 0 };
    bool ok = (text != NULL || problem("its manifest is larger than the limit of %d MiB", MANIFEST_LIMIT >> 20))
           && pages_read(source, (Section) { 0, source->size }, text) && manifest_parse(&inner, text, source->size)
           && (inner.recipient_count == 0 || problem("its manifest is damaged: it is sealed twice"));
    source->close(source);
    free(text);
    if (ok) {
        *manifest = inner;
        manifest->generation = access->stored.generation;
        manifest->access = access;
    }
    return ok;
}

const Manifest* image_stored_manifest(const Manifest* manifest) {
    return manifest->access != NULL ? &manifest->access->stored : manifest;
}

bool image_was_sealed(const Manifest* manifest) {
    return image_stored_manifest(manifest)->recipient_count > 0;
}

bool image_is_protected(const Manifest* manifest) {
    return image_was_sealed(manifest) || (manifest->access != NULL && manifest->access->signature != NULL);
}

const char* image_name_to_unpack(const Manifest* manifest, const char* part) {
    return unpacked_name(part) ?: manifest->access != NULL && holds_memory(part) ? part : NULL;
}
