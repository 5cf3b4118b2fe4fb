/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include "image/repacking.h"
#include "image/first_pages.h"
#include "image/image_layout.h"
#include "image/image_verify.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "pages/overlay.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/progress.h"

static bool is_whole(const Image* image, const FileRecord* part, Error* error) {
    progress_begin("Checking", part->size);
    bool whole = image_verify_part(image, part, error);
    progress_end();
    return whole;
}

static bool write_part(const Image* image, const FileRecord* part, const WorkingSet* set, Codec codec,
                       uint32_t chunk_size, const ImageWriter* writer, Error* error) {
    /* New checksums must not cover up damage. A packed source checks what it reads. */
    if (!is_packed_name(part->path) && !is_whole(image, part, error)) {
        return false;
    }
    SCOPED(PageSource)* source = image_open_pages(image, part, error);
    if (source == NULL) {
        return false;
    }
    if (part == manifest_memory_part(image_manifest(image))) {
        FirstPages first = { 0 };
        bool is_written = first_pages_write(&first, image, set, codec, chunk_size, writer, error);
        first.count = codec != CODEC_NONE ? first.count : 0;
        source = overlaid_source(source, NULL, first);
        if (!is_written) {
            return false;
        }
    }
    OWNED char* name = unpacked_name(part->path);
    progress_begin(codec == CODEC_NONE ? "Unpacking" : "Packing", source->size);
    bool is_written = image_write_pages(writer, name, source, codec, chunk_size, error);
    progress_end();
    return is_written;
}

bool repacking_write(const Image* image, const WorkingSet* set, Codec codec, uint32_t chunk_size,
                     const ImageWriter* writer, Error* error) {
    const Manifest* manifest = image_manifest(image);
    for (const FileRecord* part = manifest->parts; part < manifest->parts + manifest->part_count; part++) {
        if (holds_memory(part->path) && !write_part(image, part, set, codec, chunk_size, writer, error)) {
            return false;
        }
    }
    return true;
}
