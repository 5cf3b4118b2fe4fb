/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "crac_protocol.h"
#include "image/page_names.h"
#include "util/allocation.h"

#define PLAIN_PATTERN   CRAC_PAGES_PREFIX "[0-9]*.img"
#define PACKED_SUFFIX   ".packed"
#define CACHED_SUFFIX   ".unpacked.img"
#define DOWNLOAD_SUFFIX ".download"

char* pages_name(uint32_t id) {
    return format_text(CRAC_PAGES_PREFIX "%" PRIu32 ".img", id);
}

bool holds_memory(const char* part) {
    return fnmatch(PLAIN_PATTERN "*", part, 0) == 0;
}

bool is_path_of_pages(const char* path) {
    return fnmatch("*/" PLAIN_PATTERN, path, 0) == 0;
}

char* packed_name(const char* name) {
    return format_text("%s" PACKED_SUFFIX, name);
}

bool is_packed_name(const char* part) {
    return fnmatch(PLAIN_PATTERN PACKED_SUFFIX, part, 0) == 0;
}

char* unpacked_name(const char* part) {
    size_t suffix = is_packed_name(part) ? strlen(PACKED_SUFFIX) : 0;
    return format_text("%.*s", (int) (strlen(part) - suffix), part);
}

char* cached_name(uint64_t checksum, uint64_t size) {
    return format_text(CRAC_PAGES_PREFIX "%" PRIu64 "-%016" PRIx64 CACHED_SUFFIX, size, checksum);
}

char* downloaded_name(uint64_t checksum, uint64_t size) {
    return format_text("image-%" PRIu64 "-%016" PRIx64 DOWNLOAD_SUFFIX, size, checksum);
}

bool is_cached_name(const char* name) {
    return fnmatch(CRAC_PAGES_PREFIX "[0-9]*-*" CACHED_SUFFIX, name, 0) == 0
           || fnmatch("image-[0-9]*-*" DOWNLOAD_SUFFIX, name, 0) == 0;
}
