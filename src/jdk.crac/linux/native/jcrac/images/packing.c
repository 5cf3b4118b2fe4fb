/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>

#include "command_line.h"
#include "cracimage.h"
#include "image/image_layout.h"
#include "image/image_writer.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "image/repacking.h"
#include "image/revision.h"
#include "images/packing.h"
#include "pages/codec.h"
#include "pages/packed_file.h"
#include "pages/page_stream.h"
#include "util/cleanup.h"
#include "util/error.h"

bool parse_compression(const Option* option, const char* text, Error* error) {
    Packing* packing = option->target;
    packing->is_chosen = true;
    if (!codec_parse(text, &packing->codec, error)) {
        return fail_as(error, ERROR_USAGE, "%s", error_text(error));
    }
    return true;
}

bool parse_chunk_size(const Option* option, const char* text, Error* error) {
    Packing* packing = option->target;
    char* end;
    unsigned long kib = strtoul(text, &end, 10);
    packing->is_chosen = true;
    packing->chunk_size = (uint32_t) (kib << 10);
    if (*end != '\0' || kib > PACKED_MAX_CHUNK || !packed_is_chunk_size(packing->chunk_size)) {
        return fail_as(error, ERROR_USAGE, "the chunk size is a power of two from %d to %d, in KiB, not '%s'",
                       PACKED_MIN_CHUNK >> 10, PACKED_MAX_CHUNK >> 10, text);
    }
    return true;
}

static bool convert_parts(const Image* image, const ImageWriter* writer, const void* context, Error* error) {
    const Packing* packing = context;
    SCOPED(WorkingSet) set = { 0 };
    return working_set_read(&set, image, error)
           && repacking_write(image, &set, packing->codec, packing->chunk_size, writer, error);
}

static bool is_replaced(const char* part) {
    return holds_memory(part) || strcmp(part, FIRST_PAGES_NAME) == 0;
}

Revision packing_revision(const Packing* packing) {
    return (Revision){ .replaces = is_replaced, .write = convert_parts, .context = packing };
}
