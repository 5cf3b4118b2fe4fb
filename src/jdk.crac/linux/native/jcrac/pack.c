/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "image_reader.h"
#include "progress.h"
#include "revision.h"
#include "unpacker.h"

static bool unpack_into(const Image* image, const ImageWriter* writer, const FileRecord* part, const char* name) {
    int target = image_create_part(writer, name);
    if (target < 0) {
        return false;
    }
    progress_begin("Unpacking", part->size);
    bool ok = unpack_part(image->generation, part->path, target);
    progress_end();
    close(target);
    return ok;
}

static bool pack_from(int generation, const ImageWriter* writer, const char* name, const Request* request) {
    struct stat status;
    progress_begin("Packing", fstatat(generation, name, &status, 0) == 0 ? (uint64_t) status.st_size : 0);
    bool ok = image_pack_part(writer, generation, name, request->codec,
                              request->chunk_size != 0 ? request->chunk_size : packed_default_chunk_size(request->codec));
    progress_end();
    return ok;
}

static bool convert_part(const Image* image, const ImageWriter* writer, const FileRecord* part, const Request* request) {
    const char* name = unpacked_name(part->path);
    if (name != NULL) {
        return unpack_into(image, writer, part, name)
            && (request->codec == CODEC_NONE || pack_from(writer->generation, writer, name, request));
    }
    /* The chunks get new checksums, which must not cover up damage. */
    progress_begin("Checking", part->size);
    bool whole = image_verify_part(image->generation, part);
    progress_end();
    return whole && pack_from(image->generation, writer, part->path, request);
}

static bool convert_parts(const Image* image, const ImageWriter* writer, const void* request) {
    for (size_t i = 0; i < image->manifest.part_count; i++) {
        const FileRecord* part = &image->manifest.parts[i];
        if (holds_memory(part->path) && !convert_part(image, writer, part, request)) {
            return false;
        }
    }
    return true;
}

bool pack(Image* image, const Request* request) {
    uint64_t allocated;
    if (request->codec == CODEC_NONE && !manifest_is_packed(&image->manifest)) {
        printf("%s is not packed.\n", image->directory);
    } else if (!revision_publish(image, &(Revision) { holds_memory, convert_parts, request }, &allocated)) {
        return false;
    } else if (request->codec == CODEC_NONE) {
        printf("Unpacked %s: %.1f MiB\n", image->directory, in_mib(allocated));
    } else {
        printf("Packed %s with %s: %.1f MiB\n", image->directory, codec_name(request->codec), in_mib(allocated));
    }
    return true;
}

bool unpack(Image* image, const Request* request) {
    return pack(image, &(Request) { .codec = CODEC_NONE });
}
