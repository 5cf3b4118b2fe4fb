/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cracimage.h"
#include "revision.h"

static bool is_still_published(const Image* image) {
    Manifest now = { 0 };
    int generation = image_open(image->directory, &now);
    if (generation < 0) {
        return false;
    }
    close(generation);
    return strcmp(now.generation, image->manifest.generation) == 0
        || problem("the image has been replaced meanwhile; try again");
}

static bool copy_part(const Image* image, const ImageWriter* writer, const FileRecord* part) {
    int to = image_create_part(writer, part->path);
    if (to < 0) {
        return false;
    }
    int from = openat(image->generation, part->path, O_RDONLY | O_CLOEXEC);
    bool ok = (ftruncate(to, (off_t) part->size) == 0 && copy_sparse(from, (Section) { 0, part->size }, to, 0))
           || system_problem("cannot copy %s", part->path);
    close(from);
    close(to);
    return ok;
}

static bool carry_parts(const Image* image, const ImageWriter* writer, const Revision* revision, Manifest* next) {
    for (size_t i = 0; i < image->manifest.part_count; i++) {
        const FileRecord* part = &image->manifest.parts[i];
        if (strcmp(part->path, MARKER_NAME) == 0 || strcmp(part->path, SIGNATURE_NAME) == 0
                || (revision->replaces != NULL && revision->replaces(part->path))) {
            continue;
        }
        if (linkat(image->generation, part->path, writer->generation, part->path, 0) != 0
                && !copy_part(image, writer, part)) {
            return false;
        }
        *APPEND(next->parts, next->part_count) = *part;
    }
    return true;
}

static bool publish(Image* image, const char* directory, const Revision* revision, uint64_t* allocated) {
    ImageWriter writer = { .recipients = revision->recipients };
    if (!image_begin(&writer, directory, NULL)) {
        return false;
    }
    Manifest next = image->manifest;
    next.parts = NULL;
    next.part_count = 0;
    bool ok = (directory != image->directory || (is_still_published(image) && image_inherit_access(&writer, image->generation)))
           && carry_parts(image, &writer, revision, &next)
           && (revision->write == NULL || revision->write(image, &writer, revision->context));
    /* An open generation would not be removed. */
    close(image->generation);
    if (!ok || !image_publish(&writer, &next)) {
        char* cause = format_text("%s", problem_text());
        image_abandon(&writer);
        return problem("%s", cause);
    }
    if (manifest_find_part(&image->manifest, SIGNATURE_NAME) != NULL && manifest_find_part(&next, SIGNATURE_NAME) == NULL) {
        fprintf(stderr, "Warning: that voids the signature of %s; sign it again\n", directory);
    }
    *allocated = writer.allocated;
    close(writer.generation);
    close(writer.directory);
    return true;
}

bool revision_publish(Image* image, const Revision* revision, uint64_t* allocated) {
    return publish(image, image->directory, revision, allocated);
}

bool revision_publish_in(Image* image, const char* directory, uint64_t* allocated) {
    return publish(image, directory, &(Revision) { 0 }, allocated);
}
