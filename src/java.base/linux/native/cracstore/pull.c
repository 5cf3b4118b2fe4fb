/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "extras.h"
#include "owned.h"
#include "part_check.h"
#include "request.h"
#include "store_commands.h"
#include "url.h"

#define RANGE_BYTES (4 << 20)

typedef struct {
    const FileRecord* part;
    Section range;
} Job;

typedef struct {
    const Place* place;
    PublicKeys trusted;
    Manifest manifest;
    const PartCheck* checks;
    ImageWriter writer;
    Job* jobs;
    size_t job_count;
} Pull;

static bool run_job(size_t number, void* context) {
    const Pull* pull = context;
    const Job* job = &pull->jobs[number];
    OWNED char* bytes = request_part(pull->place, &pull->manifest, job->part, job->range);
    if (bytes == NULL) {
        return false;
    }
    int fd = openat(pull->writer.generation, job->part->path, O_WRONLY | O_CLOEXEC);
    bool ok = write_sparse_at(fd, bytes, job->range.length, job->range.offset);
    if (!ok) {
        system_problem("cannot write %s", job->part->path);
    }
    close(fd);
    progress_advance(job->range.length);
    return ok;
}

static bool add_part(Pull* pull, const FileRecord* part) {
    int fd = image_create_part(&pull->writer, part->path);
    if (fd < 0) {
        return false;
    }
    bool ok = ftruncate(fd, (off_t) part->size) == 0;
    if (!ok) {
        system_problem("cannot write %s", part->path);
    }
    close(fd);
    for (uint64_t offset = 0; offset < part->size; offset += RANGE_BYTES) {
        *APPEND(pull->jobs, pull->job_count) = (Job) { part, { offset, MIN(RANGE_BYTES, part->size - offset) } };
    }
    return ok;
}

static bool settle_part(const Pull* pull, const PartCheck* check) {
    int fd = openat(pull->writer.generation, check->part->path, O_RDWR | O_CLOEXEC);
    bool ok = true;
    for (uint64_t unit = 0; ok && unit < check->unit_count; unit++) {
        ok = part_check_settle(check, unit, fd, 0);
    }
    close(fd);
    return ok;
}

static bool is_signature(const char* part) {
    return strcmp(part, SIGNATURE_NAME) == 0;
}

/* The writer has made the marker. */
static bool is_content(const char* part) {
    return !is_signature(part) && strcmp(part, MARKER_NAME) != 0;
}

static bool get_parts(Pull* pull, bool (*is_wanted)(const char* part)) {
    const Manifest* manifest = &pull->manifest;
    uint64_t size = 0;
    pull->job_count = 0;
    for (const FileRecord* part = manifest->parts; part < manifest->parts + manifest->part_count; part++) {
        if (!is_wanted(part->path)) {
            continue;
        }
        if (!add_part(pull, part)) {
            return false;
        }
        size += part->size;
    }
    progress_begin("Pulling", size);
    bool has_come = parallel_run_on(PARALLEL_REQUESTS, pull->job_count, run_job, pull);
    progress_end();
    if (!has_come) {
        return false;
    }
    for (size_t i = 0; i < manifest->part_count; i++) {
        if (is_wanted(manifest->parts[i].path) && !settle_part(pull, &pull->checks[i])) {
            return false;
        }
    }
    return true;
}

static bool get_image(Pull* pull) {
    int generation = pull->writer.generation;
    /* The signature comes first, so that nothing more is taken from a stranger. */
    if (!get_parts(pull, is_signature)) {
        return false;
    }
    /* Through this one, only what was signed can be read. */
    Manifest checked = pull->manifest;
    if (pull->trusted.count > 0 && !image_trust(generation, &checked, &pull->trusted)) {
        return false;
    }
    if (!get_parts(pull, is_content)) {
        return false;
    }
    for (size_t i = 0; i < checked.part_count; i++) {
        if (!image_verify_part(generation, &checked, &checked.parts[i])) {
            return false;
        }
    }
    /* No signature covers the marker's record. */
    return image_check_parts(generation, &pull->manifest);
}

static bool read_trusted(Pull* pull, char* const* files) {
    for (; *files != NULL; files++) {
        if (!keys_add_public(&pull->trusted, *files)) {
            return false;
        }
    }
    if (pull->trusted.count == 0 && url_is_exposed(pull->place->base)) {
        return problem("whoever is on the way to http://%s could replace the image, which is code; "
                       "use https://, or sign the image and pull it with --trust", url_authority(pull->place->base));
    }
    return true;
}

bool pull(const Place* place, const char* directory, char* const* trusted_files) {
    Pull pull = { .place = place };
    if (!read_trusted(&pull, trusted_files) || request_manifest(place, &pull.manifest) < 0) {
        return false;
    }
    BlockSums* sums;
    if (!extras_get_sums(place, &pull.manifest, &sums)) {
        return false;
    }
    pull.checks = part_checks_make(place, &pull.manifest, sums);
    if (pull.checks == NULL) {
        return false;
    }
    if (!image_begin(&pull.writer, directory, NULL)) {
        return problem("cannot write an image to %s: %s", directory, problem_text());
    }
    if (!get_image(&pull) || !image_publish(&pull.writer, &pull.manifest)) {
        OWNED char* cause = format_text("%s", problem_text());
        image_abandon(&pull.writer);
        return problem("%s", cause);
    }
    printf("Pulled %s into %s: %.1f MiB\n", place->url, directory, (double) pull.writer.allocated / (1 << 20));
    return true;
}
