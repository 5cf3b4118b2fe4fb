/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>

#include "commands.h"
#include "cpu_features.h"
#include "fingerprint.h"
#include "image_reader.h"
#include "problem.h"
#include "progress.h"
#include "unpacker.h"
#include "working_set.h"

static uint64_t bytes_to_read(const Manifest* manifest) {
    uint64_t total = 0;
    for (size_t i = 0; i < manifest->part_count; i++) {
        total += manifest->parts[i].size * (unpacked_name(manifest->parts[i].path) != NULL ? 2 : 1);
    }
    for (size_t i = 0; i < manifest->need_count; i++) {
        total += manifest->needs[i].size;
    }
    return total;
}

static bool is_whole(const Image* image) {
    const Manifest* manifest = &image->manifest;
    for (const FileRecord* part = manifest->parts; part < manifest->parts + manifest->part_count; part++) {
        if ((unpacked_name(part->path) != NULL && !unpack_part(image->generation, part->path, -1))
                || !image_verify_part(image->generation, part)) {
            return false;
        }
    }
    return working_set_read(&(WorkingSet) { 0 }, image->generation, manifest);
}

static bool fits_host(const Manifest* manifest) {
    bool ok = cpu_features_check(manifest->cpu_features, false);
    for (size_t i = 0; ok && i < manifest->need_count; i++) {
        ok = fingerprint_check(&manifest->needs[i], true);
    }
    return ok || problem("the image is whole, but this host cannot restore it: %s", problem_text());
}

bool verify(Image* image, const Request* request) {
    progress_begin("Verifying", bytes_to_read(&image->manifest));
    bool ok = is_whole(image) && fits_host(&image->manifest);
    progress_end();
    if (ok) {
        printf("%s is whole, and this host has the CPU features and the %zu files that it needs.\n",
               image->directory, image->manifest.need_count);
        if (image->manifest.keep_pids) {
            printf("It keeps its pids, so its restore needs root.\n");
        }
    }
    return ok;
}
