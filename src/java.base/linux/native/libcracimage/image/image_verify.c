/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "cracimage.h"
#include "image/image_layout.h"
#include "image/image_verify.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "image/working_set.h"
#include "pages/page_stream.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"

bool image_verify_sizes(const Image* image, Error* error) {
    const Manifest* manifest = image_stored_manifest(image);
    for (size_t i = 0; i < manifest->part_count; i++) {
        const FileRecord* part = &manifest->parts[i];
        struct stat status;
        if (fstatat(image_generation(image), part->path, &status, 0) != 0) {
            return fail_system(error, "the image is incomplete: %s/%s", manifest->generation, part->path);
        }
        if ((uint64_t) status.st_size != part->size) {
            return fail_as(error, ERROR_DAMAGED,
                           "the image is damaged: %s/%s has %" PRIu64 " bytes instead of %" PRIu64,
                           manifest->generation, part->path, (uint64_t) status.st_size, part->size);
        }
    }
    return true;
}

bool image_verify_opened_part(const PageSource* source, const FileRecord* part, Error* error) {
    uint64_t checksum;
    if (!pages_checksum(source, (Section){ 0, part->size }, &checksum, error)) {
        return false;
    }
    /* The memory of a transient image has no checksum. */
    bool has_checksum = part->checksum != 0 || !holds_memory(part->path);
    if (has_checksum && checksum != part->checksum) {
        return fail_as(error, ERROR_DAMAGED, "the image is damaged: %s is not as it was written", part->path);
    }
    return true;
}

bool image_verify_part(const Image* image, const FileRecord* part, Error* error) {
    SCOPED(PageSource)* source = image_open_part(image, part, error);
    if (source == NULL) {
        return false;
    }
    return image_verify_opened_part(source, part, error);
}

bool image_verify_parts(const Image* image, Error* error) {
    const Manifest* manifest = image_manifest(image);
    for (size_t i = 0; i < manifest->part_count; i++) {
        if (!image_verify_part(image, &manifest->parts[i], error)) {
            return false;
        }
    }
    return true;
}

bool image_is_small_part(const char* part) {
    /* These have checksums of their own, which count when they are read. */
    return !holds_memory(part) && strcmp(part, CARRIED_NAME) != 0 && strcmp(part, WORKING_SET_NAME) != 0
           && strcmp(part, FIRST_PAGES_NAME) != 0 && strcmp(part, INPUTS_NAME) != 0
           && strcmp(part, SIGNATURE_NAME) != 0;
}

bool image_verify_small_parts(const Image* image, Error* error) {
    const Manifest* manifest = image_manifest(image);
    for (size_t i = 0; i < manifest->part_count; i++) {
        const FileRecord* part = &manifest->parts[i];
        if (image_is_small_part(part->path) && !image_verify_part(image, part, error)) {
            return false;
        }
    }
    return true;
}

static bool unpacks(const Image* image, const FileRecord* part, Error* error) {
    SCOPED(PageSource)* source = image_open_pages(image, part, error);
    if (source == NULL) {
        return false;
    }
    return pages_check(source, error);
}

bool image_verify(const Image* image, Error* error) {
    const Manifest* manifest = image_manifest(image);
    for (size_t i = 0; i < manifest->part_count; i++) {
        const FileRecord* part = &manifest->parts[i];
        if (is_packed_name(part->path) && !unpacks(image, part, error)) {
            return false;
        }
    }
    SCOPED(WorkingSet) set = { 0 };
    if (!image_verify_parts(image, error)) {
        return false;
    }
    return working_set_read(&set, image, error);
}
