/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "block_sums.h"
#include "cracimage.h"
#include "extras.h"
#include "image/image_layout.h"
#include "image/image_verify.h"
#include "image/image_writer.h"
#include "image/keys.h"
#include "image/manifest.h"
#include "part_check.h"
#include "place.h"
#include "request.h"
#include "store_commands.h"
#include "url.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/parallel.h"
#include "util/progress.h"
#include "util/strings_list.h"

#define RANGE_BYTES (4 << 20)

typedef struct {
    const FileRecord* part;
    Section range;
} Job;

typedef struct {
    const Place* place;
    ImageKeys keys;
    Manifest manifest;
    PartCheck* checks;
    ImageWriter writer;
    Job* jobs;
    size_t job_count;
} Pull;

static void Pull_cleanup(Pull* pull) {
    ImageKeys_cleanup(&pull->keys);
    Manifest_cleanup(&pull->manifest);
    ImageWriter_cleanup(&pull->writer);
    free(pull->checks);
    free(pull->jobs);
}

static bool run_job(size_t number, void* context, Error* error) {
    const Pull* pull = context;
    const Job* job = &pull->jobs[number];
    OWNED char* bytes = request_part(pull->place, &pull->manifest, job->part, job->range, error);
    if (bytes == NULL) {
        return false;
    }
    int fd = openat(pull->writer.generation, job->part->path, O_WRONLY | O_CLOEXEC);
    bool ok = write_sparse_at(fd, bytes, job->range.length, job->range.offset);
    if (!ok) {
        fail_system(error, "cannot write %s", job->part->path);
    }
    close(fd);
    progress_advance(job->range.length);
    return ok;
}

static bool add_part(Pull* pull, const FileRecord* part, Error* error) {
    int fd = image_create_part(&pull->writer, part->path, error);
    if (fd < 0) {
        return false;
    }
    bool ok = ftruncate(fd, (off_t) part->size) == 0;
    if (!ok) {
        fail_system(error, "cannot write %s", part->path);
    }
    close(fd);
    for (uint64_t offset = 0; offset < part->size; offset += RANGE_BYTES) {
        *APPEND(pull->jobs, pull->job_count) = (Job){ part, { offset, MIN(RANGE_BYTES, part->size - offset) } };
    }
    return ok;
}

static bool settle_part(const Pull* pull, const PartCheck* check, Error* error) {
    SCOPED_FD fd = openat(pull->writer.generation, check->part->path, O_RDWR | O_CLOEXEC);
    for (uint64_t unit = 0; unit < check->unit_count; unit++) {
        if (!part_check_settle(check, unit, fd, 0, error)) {
            return false;
        }
    }
    return true;
}

static bool is_signature(const char* part) {
    return strcmp(part, SIGNATURE_NAME) == 0;
}

/* The writer has made the marker. */
static bool is_content(const char* part) {
    return !is_signature(part) && strcmp(part, MARKER_NAME) != 0;
}

static bool get_parts(Pull* pull, bool (*is_wanted)(const char* part), Error* error) {
    const Manifest* manifest = &pull->manifest;
    uint64_t size = 0;
    pull->job_count = 0;
    for (const FileRecord* part = manifest->parts; part < manifest->parts + manifest->part_count; part++) {
        if (!is_wanted(part->path)) {
            continue;
        }
        if (!add_part(pull, part, error)) {
            return false;
        }
        size += part->size;
    }
    progress_begin("Pulling", size);
    bool has_come = parallel_run_on(PARALLEL_REQUESTS, pull->job_count, run_job, pull, error);
    progress_end();
    if (!has_come) {
        return false;
    }
    for (size_t i = 0; i < manifest->part_count; i++) {
        if (is_wanted(manifest->parts[i].path) && !settle_part(pull, &pull->checks[i], error)) {
            return false;
        }
    }
    return true;
}

static bool get_image(Pull* pull, Error* error) {
    int generation = pull->writer.generation;
    /* The signature comes first, so that nothing more is taken from a stranger. */
    if (!get_parts(pull, is_signature, error)) {
        return false;
    }
    /* Through this one, only what was signed can be read. */
    SCOPED(Image)* image = image_in_generation(&pull->manifest, generation);
    if (!image_unlock(image, &pull->keys, error) || !get_parts(pull, is_content, error)) {
        return false;
    }
    /* No signature covers the marker's record. */
    if (!image_verify_parts(image, error)) {
        return false;
    }
    return image_verify_sizes(image, error);
}

static bool read_trusted(Pull* pull, char* const* files, Error* error) {
    for (; *files != NULL; files++) {
        if (!keys_add_public(&pull->keys.trusted, *files, error)) {
            return false;
        }
    }
    if (pull->keys.trusted.count == 0 && url_is_exposed(pull->place->base)) {
        OWNED char* host = url_authority(pull->place->base);
        return fail(error,
                    "whoever is on the way to http://%s could replace the image, which is code; "
                    "use https://, or sign the image and pull it with --trust",
                    host);
    }
    return true;
}

bool pull(const Place* place, const char* directory, char* const* trusted_files, Error* error) {
    SCOPED(Pull) pull = { .place = place, .writer = { .directory = -1, .generation = -1 } };
    if (!read_trusted(&pull, trusted_files, error) || request_manifest(place, &pull.manifest, error) < 0) {
        return false;
    }
    OWNED BlockSums* sums = NULL;
    if (!extras_get_sums(place, &pull.manifest, &sums, error)) {
        return false;
    }
    pull.checks = part_checks_make(place, &pull.manifest, sums, error);
    if (pull.checks == NULL) {
        return false;
    }
    if (!image_begin(&pull.writer, directory, NULL, error)) {
        return error_wrap(error, "cannot write an image to %s: %s", directory, error_text(error));
    }
    strings_warn(&pull.writer.warnings);
    if (!get_image(&pull, error) || !image_publish(&pull.writer, &pull.manifest, error)) {
        image_abandon(&pull.writer);
        return false;
    }
    printf("Pulled %s into %s: %.1f MiB\n", place->url, directory, (double) pull.writer.allocated / (1 << 20));
    return true;
}
