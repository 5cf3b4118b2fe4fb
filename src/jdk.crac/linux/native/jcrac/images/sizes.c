/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cracimage.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "image/sealing.h"
#include "images/sizes.h"
#include "pages/page_stream.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"

const char* const KINDS[KIND_COUNT] = { "heap", "metaspace", "code", "malloc", "stack", "shared", "other" };

static void count(Sizes* sizes, const char* kind, Size piece) {
    size_t i = 0;
    while (i + 1 < KIND_COUNT && strcmp(KINDS[i], kind) != 0) {
        i++;
    }
    Size* sums[] = { &sizes->kinds[i], &sizes->total };
    for (i = 0; i < COUNT(sums); i++) {
        sums[i]->zero += piece.zero;
        sums[i]->raw += piece.raw;
        sums[i]->compressed += piece.compressed;
        sums[i]->stored += piece.stored;
    }
}

static void measure_span(const PageSource* source, const Range* span, Sizes* sizes) {
    uint64_t end = MIN(span->end, source->size);
    for (uint64_t offset = span->start, length; offset < end; offset += length) {
        Piece piece = source->piece_at(source, offset);
        length = MIN(end, piece.offset + piece.length) - offset;
        Size size = { .stored = piece.stored == piece.length ? length : piece.stored * length / piece.length };
        if (piece.stored == 0) {
            size.zero = length;
        } else if (piece.stored == piece.length) {
            size.raw = length;
        } else {
            size.compressed = length;
        }
        count(sizes, span->kind, size);
    }
}

static bool measure_part(const Image* image, const FileRecord* part, Sizes* sizes, Error* error) {
    static const Range SHARED = { 0, UINT64_MAX, "shared", "copy" };
    const Manifest* manifest = image_manifest(image);
    bool is_main = part == manifest_memory_part(manifest);
    const Range* spans = is_main ? manifest->spans : &SHARED;

    SCOPED(PageSource)* source = image_open_pages(image, part, error);
    if (source == NULL) {
        return false;
    }
    for (size_t i = 0; i < (is_main ? manifest->span_count : 1); i++) {
        measure_span(source, &spans[i], sizes);
    }
    sizes->codec = source->codec;
    sizes->chunk_size = source->unit;
    return true;
}

bool sizes_measure(const Image* image, Sizes* sizes, Error* error) {
    *sizes = (Sizes){ 0 };
    for (size_t i = 0; i < image_manifest(image)->part_count; i++) {
        const FileRecord* part = &image_manifest(image)->parts[i];
        struct stat status;
        OWNED char* file = image_is_sealed(image) ? sealed_name(part->path) : copy_text(part->path);
        sizes->on_disk +=
            fstatat(image_generation(image), file, &status, 0) == 0 ? (uint64_t) status.st_blocks * 512 : 0;
        if (holds_memory(part->path) && !measure_part(image, part, sizes, error)) {
            return false;
        }
    }
    return true;
}
