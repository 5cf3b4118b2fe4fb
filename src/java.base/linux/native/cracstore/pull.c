/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "request.h"
#include "store_commands.h"

#define RANGE_BYTES (4 << 20)

typedef struct {
    const FileRecord* part;
    Section range;
} Job;

typedef struct {
    const Place* place;
    Manifest manifest;
    ImageWriter writer;
    Job* jobs;
    size_t count;
} Pull;

static bool run_job(size_t number, void* context) {
    const Pull* pull = context;
    const Job* job = &pull->jobs[number];
    char* bytes = request_range(pull->place, object_name(&pull->manifest, job->part->path), job->part->size, job->range);
    int fd = openat(pull->writer.generation, job->part->path, O_WRONLY | O_CLOEXEC);
    bool ok = bytes != NULL && (write_sparse_at(fd, bytes, job->range.length, job->range.offset) || system_problem("cannot write %s", job->part->path));
    close(fd);
    free(bytes);
    progress_advance(job->range.length);
    return ok;
}

static bool add_part(Pull* pull, const FileRecord* part) {
    int fd = image_create_part(&pull->writer, part->path);
    bool ok = fd >= 0 && (ftruncate(fd, (off_t) part->size) == 0 || system_problem("cannot write %s", part->path));
    close(fd);
    for (uint64_t offset = 0; offset < part->size; offset += RANGE_BYTES) {
        *APPEND(pull->jobs, pull->count) = (Job) { part, { offset, MIN(RANGE_BYTES, part->size - offset) } };
    }
    return ok;
}

static bool get_parts(Pull* pull) {
    const Manifest* manifest = &pull->manifest;
    const FileRecord* end = manifest->parts + manifest->part_count;
    bool ok = true;
    for (const FileRecord* part = manifest->parts; ok && part < end; part++) {
        ok = strcmp(part->path, MARKER_NAME) == 0 || add_part(pull, part);
    }
    progress_begin("Pulling", download_offset(manifest, end));
    ok = ok && parallel_run_on(PARALLEL_REQUESTS, pull->count, run_job, pull);
    progress_end();
    for (const FileRecord* part = manifest->parts; ok && part < end; part++) {
        ok = image_verify_part(pull->writer.generation, manifest, part);
    }
    return ok;
}

bool pull(const Place* place, const char* directory) {
    Pull pull = { .place = place };
    if (request_manifest(place, &pull.manifest) < 0) {
        return false;
    } else if (!image_begin(&pull.writer, directory, NULL)) {
        return problem("cannot write an image to %s: %s", directory, problem_text());
    } else if (!get_parts(&pull) || !image_publish(&pull.writer, &pull.manifest)) {
        char* cause = format_text("%s", problem_text());
        image_abandon(&pull.writer);
        return problem("%s", cause);
    }
    printf("Pulled %s into %s: %.1f MiB\n", place->url, directory, (double) pull.writer.allocated / (1 << 20));
    return true;
}
