/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <unistd.h>

#include "commands.h"
#include "cracimage.h"

static uint64_t bytes_to_read(const Image* image) {
    const Manifest* manifest = &image->manifest;
    uint64_t total = 0;
    for (size_t i = 0; i < manifest->part_count; i++) {
        const FileRecord* part = &manifest->parts[i];
        PageSource* packed = unpacked_name(part->path) != NULL ? image_open_pages(image->generation, manifest, part->path) : NULL;
        total += part->size;
        if (packed != NULL) {
            total += packed->size;
            packed->close(packed);
        }
    }
    for (size_t i = 0; i < manifest->need_count; i++) {
        total += manifest->needs[i].size;
    }
    return total;
}

static bool fits_host(const Image* image) {
    const Manifest* manifest = &image->manifest;
    return (manifest_check_machine(manifest) && cpu_features_check(manifest->cpu_features, manifest->version, false)
            && host_verify(image->generation, manifest, true)
            && (!manifest->keep_pids || geteuid() == 0 || problem("it keeps its pids, which needs root")))
        || problem("the image is whole, but this host cannot restore it: %s", problem_text());
}

bool verify(Image* image, const Request* request) {
    progress_begin("Verifying", bytes_to_read(image));
    bool is_closed = image->manifest.recipient_count > 0;
    bool ok = image_verify(image->generation, &image->manifest) && (is_closed || fits_host(image));
    progress_end();
    if (ok && request->public_key_count > 0) {
        printf("A trusted key has signed all of it.\n");
    }
    if (ok && is_closed) {
        printf("%s is whole. It is sealed, so only with --key can its content and this host be checked.\n", image->directory);
    } else if (ok) {
        printf("%s is whole, and this host has the CPU features and the %zu files that it needs.\n",
               image->directory, image->manifest.need_count);
        if (image->manifest.keep_pids) {
            printf("It keeps its pids, so its restore needs root.\n");
        }
    }
    return ok;
}
