/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "packed_file.h"
#include "problem.h"
#include "sizes.h"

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

static void measure_packed(const PackedFile* file, const Range* span, Sizes* sizes) {
    uint64_t end = MIN(span->end, file->size);
    for (uint64_t offset = span->start, length; offset < end; offset += length) {
        uint64_t chunk = offset / file->chunk_size, whole = packed_length(file, chunk, 1);
        uint64_t stored = file->index[chunk].stored;
        length = MIN(end, (chunk + 1) * file->chunk_size) - offset;
        Size piece = { .stored = stored * length / whole };
        *(stored == 0 ? &piece.zero : stored == whole ? &piece.raw : &piece.compressed) = length;
        count(sizes, span->kind, piece);
    }
}

static void measure_sparse(int fd, uint64_t size, const Range* span, Sizes* sizes) {
    uint64_t end = MIN(span->end, size);
    for (uint64_t offset = span->start, hole; offset < end; offset = hole) {
        /* A failure, which is -1, counts as the end. */
        uint64_t data = MIN((uint64_t) lseek(fd, (off_t) offset, SEEK_DATA), end);
        hole = MIN((uint64_t) lseek(fd, (off_t) data, SEEK_HOLE), end);
        count(sizes, span->kind, (Size) { .zero = data - offset, .raw = hole - data, .stored = hole - data });
    }
}

static bool measure_part(const Image* image, const FileRecord* part, Sizes* sizes) {
    static const Range SHARED = { 0, UINT64_MAX, "shared", "copy" };
    const Manifest* manifest = &image->manifest;
    const char* name = unpacked_name(part->path);
    bool is_main = strcmp(name != NULL ? name : part->path, manifest->memory) == 0;
    const Range* spans = is_main ? manifest->spans : &SHARED;

    PackedFile file = { .fd = openat(image->generation, part->path, O_RDONLY | O_CLOEXEC) };
    bool ok = name != NULL ? packed_open(&file, file.fd, part->path)
                           : file.fd >= 0 || system_problem("cannot open %s", part->path);
    for (size_t i = 0; ok && i < (is_main ? manifest->span_count : 1); i++) {
        if (name != NULL) {
            measure_packed(&file, &spans[i], sizes);
        } else {
            measure_sparse(file.fd, part->size, &spans[i], sizes);
        }
    }
    sizes->codec = file.codec;
    sizes->chunk_size = file.chunk_size;
    packed_close(&file);
    return ok;
}

bool sizes_measure(const Image* image, Sizes* sizes) {
    *sizes = (Sizes) { 0 };
    for (size_t i = 0; i < image->manifest.part_count; i++) {
        const FileRecord* part = &image->manifest.parts[i];
        struct stat status;
        sizes->on_disk += fstatat(image->generation, part->path, &status, 0) == 0 ? (uint64_t) status.st_blocks * 512 : 0;
        if (holds_memory(part->path) && !measure_part(image, part, sizes)) {
            return false;
        }
    }
    return true;
}
