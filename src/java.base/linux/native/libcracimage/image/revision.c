/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cracimage.h"
#include "image/download.h"
#include "image/first_pages.h"
#include "image/image_layout.h"
#include "image/image_verify.h"
#include "image/image_writer.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "image/repacking.h"
#include "image/revision.h"
#include "image/signature.h"
#include "image/working_set.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/progress.h"
#include "util/strings_list.h"

static bool is_still_published(const Image* image, Error* error) {
    SCOPED(Manifest) now = { 0 };
    if (!image_peek(image_directory(image), &now, error)) {
        return false;
    }
    if (strcmp(now.generation, image_manifest(image)->generation) != 0) {
        return fail(error, "the image has been replaced meanwhile; try again");
    }
    return true;
}

static bool carry_part(const Image* image, const ImageWriter* writer, const FileRecord* part, Error* error) {
    if (linkat(image_generation(image), part->path, writer->generation, part->path, 0) == 0) {
        return true;
    }
    SCOPED_FD to = image_create_part(writer, part->path, error);
    if (to < 0) {
        return false;
    }
    SCOPED_FD from = openat(image_generation(image), part->path, O_RDONLY | O_CLOEXEC);
    if (ftruncate(to, (off_t) part->size) != 0 || !copy_sparse(from, (Section){ 0, part->size }, to, 0)) {
        return fail_system(error, "cannot copy %s", part->path);
    }
    return true;
}

static bool is_kept(const char* part, const Revision* revision) {
    if (strcmp(part, MARKER_NAME) == 0 || strcmp(part, SIGNATURE_NAME) == 0) {
        return false;
    }
    return revision->replaces == NULL || !revision->replaces(part);
}

/* With only the parts that stay. */
static Manifest next_manifest(const Manifest* manifest, const Revision* revision) {
    Manifest next = manifest_copy(manifest);
    next.part_count = 0;
    for (size_t i = 0; i < manifest->part_count; i++) {
        if (is_kept(next.parts[i].path, revision)) {
            next.parts[next.part_count++] = next.parts[i];
        } else {
            free(next.parts[i].path);
        }
    }
    return next;
}

static bool fill(ImageWriter* writer, const Image* image, const Manifest* next, const Revision* revision,
                 bool is_in_place, Error* error) {
    if (is_in_place
        && (!is_still_published(image, error) || !image_inherit_access(writer, image_generation(image), error))) {
        return false;
    }
    for (size_t i = 0; i < next->part_count; i++) {
        if (!carry_part(image, writer, &next->parts[i], error)) {
            return false;
        }
    }
    if (revision->write == NULL) {
        return true;
    }
    return revision->write(image, writer, revision->context, error);
}

static bool publish(Image* image, const char* directory, const Revision* revision, uint64_t* allocated, Error* error) {
    SCOPED(ImageWriter) writer = { .recipients = revision->recipients };
    if (!image_begin(&writer, directory, NULL, error)) {
        return false;
    }
    strings_warn(&writer.warnings);
    SCOPED(Manifest) next = next_manifest(image_manifest(image), revision);
    bool is_filled = fill(&writer, image, &next, revision, directory == image_directory(image), error);
    /* An open generation would not be removed. */
    image_release_generation(image);
    if (!is_filled || !image_publish(&writer, &next, error)) {
        image_abandon(&writer);
        return false;
    }
    if (manifest_find_part(image_manifest(image), SIGNATURE_NAME) != NULL
        && manifest_find_part(&next, SIGNATURE_NAME) == NULL) {
        fprintf(stderr, "Warning: that voids the signature of %s; sign it again\n", directory);
    }
    *allocated = writer.allocated;
    return true;
}

bool revision_publish(Image* image, const Revision* revision, uint64_t* allocated, Error* error) {
    return publish(image, image_directory(image), revision, allocated, error);
}

bool revision_publish_in(Image* image, const char* directory, uint64_t* allocated, Error* error) {
    return publish(image, directory, &(Revision){ 0 }, allocated, error);
}

static bool is_signature(const char* part) {
    return strcmp(part, SIGNATURE_NAME) == 0;
}

static bool write_signature(const Image* image, const ImageWriter* writer, const void* key, Error* error) {
    SCOPED_FD fd = image_create_part(writer, SIGNATURE_NAME, error);
    if (fd < 0) {
        return false;
    }
    progress_begin("Signing", download_size(image_manifest(image)));
    bool is_written = signature_write(image_generation(image), image_manifest(image), key, fd, error);
    progress_end();
    return is_written;
}

bool revision_sign(Image* image, const SecretKey* key, Error* error) {
    Revision revision = { .replaces = is_signature, .write = write_signature, .context = key };
    uint64_t allocated;
    return revision_publish(image, &revision, &allocated, error);
}

/* Packed memory lacks the first pages, so it changes with them. */
bool revision_is_of_training(const char* part) {
    return strcmp(part, WORKING_SET_NAME) == 0 || strcmp(part, FIRST_PAGES_NAME) == 0
           || (holds_memory(part) && is_packed_name(part));
}

static bool write_first_pages(const Image* image, const WorkingSet* set, const ImageWriter* writer, Error* error) {
    const FileRecord* part = manifest_memory_part(image_manifest(image));
    if (is_packed_name(part->path)) {
        SCOPED(PageSource)* source = image_open_pages(image, part, error);
        return source != NULL && repacking_write(image, set, source->codec, source->unit, writer, error);
    }
    FirstPages first = { 0 };
    /* A new checksum must not cover up damage. */
    bool is_written =
        image_verify_part(image, part, error) && first_pages_write(&first, image, set, CODEC_NONE, 0, writer, error);
    free(first.sections);
    return is_written;
}

bool revision_write_working_set(const Image* image, const ImageWriter* writer, const void* context, Error* error) {
    const WorkingSet* set = context;
    if (set->count > 0) {
        SCOPED_FD fd = image_create_part(writer, WORKING_SET_NAME, error);
        if (fd < 0) {
            return false;
        }
        if (!write_at(fd, set->runs, set->count * sizeof(PageRun), 0)) {
            return fail_system(error, "cannot write " WORKING_SET_NAME);
        }
    }
    return write_first_pages(image, set, writer, error);
}

bool revision_train(Image* image, const WorkingSet* set, Error* error) {
    Revision revision = { .replaces = revision_is_of_training, .write = revision_write_working_set, .context = set };
    uint64_t allocated;
    return revision_publish(image, &revision, &allocated, error);
}
