/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cracimage.h"
#include "revision.h"

static bool is_whole(const Image* image, const FileRecord* part) {
    progress_begin("Checking", part->size);
    bool whole = image_verify_part(image->generation, &image->manifest, part);
    progress_end();
    return whole;
}

static bool convert_part(const Image* image, const ImageWriter* writer, const FileRecord* part, const Request* request) {
    const char* name = unpacked_name(part->path);
    /* New checksums must not cover up damage. A packed source checks what it reads. */
    PageSource* source = name != NULL || is_whole(image, part) ? image_open_pages(image->generation, &image->manifest, part->path) : NULL;
    if (source == NULL) {
        return false;
    }
    progress_begin(request->codec == CODEC_NONE ? "Unpacking" : "Packing", source->size);
    bool ok = image_write_pages(writer, name != NULL ? name : part->path, source, request->codec, request->chunk_size);
    progress_end();
    source->close(source);
    return ok;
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

Revision pack_revision(const Request* request) {
    return (Revision) { .replaces = holds_memory, .write = convert_parts, .context = request };
}

bool pack_quietly(Image* image, const Request* request, uint64_t* allocated) {
    Revision revision = pack_revision(request);
    return revision_publish(image, &revision, allocated);
}

bool pack(Image* image, const Request* request) {
    uint64_t allocated;
    if (request->codec == CODEC_NONE && !manifest_is_packed(&image->manifest)) {
        printf("%s is not packed.\n", image->directory);
    } else if (!pack_quietly(image, request, &allocated)) {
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
