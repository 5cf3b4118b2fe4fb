/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "block_sums.h"
#include "cracimage.h"
#include "image/image_layout.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "pages/checksum.h"
#include "pages/page_stream.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"

bool part_checks_itself(const Manifest* manifest, const FileRecord* part) {
    /* A signature does not count: only a restore with a key to trust checks it. */
    if (manifest->recipient_count > 0) {
        return strcmp(strrchr(part->path, '.') ?: "", SEALED_SUFFIX) == 0;
    }
    return is_packed_name(part->path);
}

uint64_t block_sums_count_of(const Manifest* manifest, const FileRecord* part) {
    if (!holds_memory(part->path) || part_checks_itself(manifest, part)) {
        return 0;
    }
    return howmany(part->size, SUMMED_BLOCK);
}

uint64_t block_sums_count(const Manifest* manifest) {
    uint64_t count = 0;
    for (size_t i = 0; i < manifest->part_count; i++) {
        count += block_sums_count_of(manifest, &manifest->parts[i]);
    }
    return count;
}

uint64_t block_sums_size(const Manifest* manifest) {
    return sizeof(BlockSums) + block_sums_count(manifest) * sizeof(uint64_t);
}

static bool sum_blocks(const PageSource* source, uint64_t size, uint64_t* sums, Error* error) {
    OWNED char* bytes = allocate(PAGES_BATCH);
    for (uint64_t offset = 0; offset < size; offset += PAGES_BATCH) {
        uint64_t length = MIN(PAGES_BATCH, size - offset);
        if (!source->read(source, (Section){ offset, length }, bytes, error)) {
            return false;
        }
        for (uint64_t done = 0; done < length; done += SUMMED_BLOCK) {
            *sums++ = checksum_bytes(bytes + done, MIN(SUMMED_BLOCK, length - done));
        }
    }
    return true;
}

static bool sum_part(const Image* image, const FileRecord* part, uint64_t* sums, Error* error) {
    SCOPED(PageSource)* source = image_open_part(image, part, error);
    if (source == NULL) {
        return false;
    }
    return sum_blocks(source, part->size, sums, error);
}

int block_sums_make(const Image* image, Error* error) {
    const Manifest* manifest = image_manifest(image);
    uint64_t size = block_sums_size(manifest);
    OWNED BlockSums* object = allocate(size);
    for (const FileRecord* part = manifest->parts; part < manifest->parts + manifest->part_count; part++) {
        uint64_t count = block_sums_count_of(manifest, part);
        if (count > 0 && !sum_part(image, part, object->sums + object->count, error)) {
            return -1;
        }
        object->count += count;
    }
    memcpy(object->magic, BLOCK_SUMS_MAGIC, sizeof(object->magic));
    object->checksum = checksum_bytes(object->sums, size - sizeof(*object));
    int fd = memfd_create(BLOCK_SUMS_NAME, MFD_CLOEXEC);
    if (fd < 0 || !write_at(fd, object, size, 0)) {
        fail_system(error, "cannot make " BLOCK_SUMS_NAME);
        return -1;
    }
    return fd;
}

bool block_sums_are_whole(const BlockSums* object, const Manifest* manifest) {
    if (memcmp(object->magic, BLOCK_SUMS_MAGIC, sizeof(object->magic)) != 0) {
        return false;
    }
    if (object->count != block_sums_count(manifest)) {
        return false;
    }
    return checksum_bytes(object->sums, object->count * sizeof(uint64_t)) == object->checksum;
}
