/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "host/files_stamp.h"
#include "host/host_check.h"
#include "image/cache_notes.h"
#include "image/manifest.h"
#include "image/unpacked_cache.h"
#include "restore/check/known_host.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/clock.h"

bool known_host_check(const Image* image, const PathSet* absent, const Options* options, Error* error) {
    const Manifest* manifest = image_manifest(image);
    if (options->verify) {
        return host_check(manifest, absent, NULL, false, error);
    }
    SCOPED(FilesStamp) stamp = files_stamp(manifest, now_nanos(CLOCK_REALTIME));
    if (stamp.value == manifest->files_stamp) {
        return host_check(manifest, absent, &stamp.left_out, false, error);
    }
    SCOPED(UnpackedCache) cache = NO_CACHE;
    if (options->cache_bytes > 0) {
        cache_open(&cache, options->cache, true, IGNORE_ERROR);
    }
    OWNED char* subject = format_text("the files of %s", image_directory(image));
    OWNED char* text = format_text("%016" PRIx64, stamp.value);
    OWNED char* known = note_read(cache.directory, subject);
    if (strcmp(known, text) == 0) {
        return host_check(manifest, absent, &stamp.left_out, false, error);
    }
    if (!host_check(manifest, absent, NULL, false, error)) {
        return false;
    }
    note_write(cache.directory, subject, text);
    return true;
}
