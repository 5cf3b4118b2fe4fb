/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "head.h"
#include "request.h"
#include "store_commands.h"
#include "upload.h"

typedef struct {
    const Place* place;
    int generation;
    Manifest manifest;
} Push;

static bool push_part(size_t number, void* context) {
    const Push* push = context;
    const FileRecord* part = &push->manifest.parts[number];
    int fd = openat(push->generation, part->path, O_RDONLY | O_CLOEXEC);
    bool ok = upload(push->place, object_name(&push->manifest, part->path), fd, part->size);
    close(fd);
    return ok;
}

/* Sets the generation that is published there, if any. Only an image of ours may be replaced. */
static bool find_previous(const Place* place, const char** generation) {
    Request request = { .method = "GET", .name = MANIFEST_NAME };
    Manifest previous = { 0 };
    if (!request_send(&request, place)) {
        /* Who may only write learns nothing more. */
        return request.status == 404 || request.status == 403;
    }
    *generation = manifest_parse(&previous, request.bytes, request.length) ? previous.generation : NULL;
    return (request.length >= strlen(MANIFEST_MAGIC) && memcmp(request.bytes, MANIFEST_MAGIC, strlen(MANIFEST_MAGIC)) == 0)
        || problem("it holds a " MANIFEST_NAME " that Thaw JDK did not write; move that away");
}

static bool open_whole(Push* push, const char* directory) {
    const Manifest* manifest = &push->manifest;
    bool ok = (push->generation = image_open(directory, &push->manifest)) >= 0 && image_check_parts(push->generation, manifest);
    for (size_t i = 0; ok && i < manifest->part_count; i++) {
        ok = image_verify_part(push->generation, manifest, &manifest->parts[i]);
    }
    return ok;
}

bool push(const Place* place, const char* directory, const char* key_file) {
    Push push = { .place = place };
    const Manifest* manifest = &push.manifest;
    const char* previous = NULL;
    int head = -1;
    if (place->bucket == NULL) {
        return problem("push needs an s3:// URL; for a web server, copy the image's directory there");
    } else if (!open_whole(&push, directory) || (head = head_make(push.generation, manifest, key_file)) < 0) {
        return problem("%s: %s", directory, problem_text());
    }
    uint64_t head_size = (uint64_t) lseek(head, 0, SEEK_END), size = download_offset(manifest, manifest->parts + manifest->part_count) + head_size;
    char* text = manifest_format(manifest);
    progress_begin("Pushing", size);
    bool ok = find_previous(place, &previous) && parallel_run_on(PARALLEL_REQUESTS, manifest->part_count, push_part, &push)
           && upload(place, object_name(manifest, HEAD_NAME), head, head_size)
           && request_send(&(Request) { .method = "PUT", .name = MANIFEST_NAME, .body = text, .body_length = strlen(text) }, place);
    progress_end();
    if (!ok) {
        return false;
    }
    printf("Pushed %s to %s: %.1f MiB\n", directory, place->url, (double) size / (1 << 20));
    if (manifest->recipient_count > 0 && key_file == NULL) {
        printf("It is sealed, so its working set is not stored in one piece. With --key it is, and restores start sooner.\n");
    }
    /* After the same image was pushed twice, the one before it is not known. */
    if (previous != NULL && strcmp(previous, manifest->generation) != 0 && !prune(place, manifest->generation, previous)) {
        fprintf(stderr, "Warning: earlier images stay in the store: %s\n", problem_text());
    }
    return true;
}
