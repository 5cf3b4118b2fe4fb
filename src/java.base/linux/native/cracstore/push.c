/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "block_sums.h"
#include "head.h"
#include "interruption.h"
#include "owned.h"
#include "prune.h"
#include "request.h"
#include "store_commands.h"
#include "upload.h"

typedef struct {
    const Place* place;
    int generation;
    Manifest manifest;
    int head;
    int sums;               /* -1 if the image needs none */
    const char* previous;   /* the generation that is replaced, if one is known */
    bool replaces_plain;
} Push;

static uint64_t size_of(int fd) {
    return fd >= 0 ? (uint64_t) lseek(fd, 0, SEEK_END) : 0;
}

static bool push_file(const Push* push, const char* file, int fd, uint64_t size) {
    OWNED char* name = object_name(&push->manifest, file);
    return upload(push->place, name, fd, size);
}

static bool push_part(size_t number, void* context) {
    const Push* push = context;
    const FileRecord* part = &push->manifest.parts[number];
    if (strcmp(part->path, MARKER_NAME) == 0) {
        return true;
    }
    int fd = openat(push->generation, part->path, O_RDONLY | O_CLOEXEC);
    bool ok = push_file(push, part->path, fd, part->size);
    close(fd);
    return ok;
}

static bool put_text(const Place* place, const char* name, const char* text) {
    Request request = { .method = "PUT", .name = name, .body = text, .body_length = strlen(text) };
    bool ok = request_send(&request, place);
    free(request.answer.bytes);
    return ok;
}

/* Only an image of ours may be replaced. */
static bool find_previous(Push* push) {
    Request request = { .method = "GET", .name = MANIFEST_NAME };
    bool has_come = request_send(&request, push->place);
    OWNED char* text = request.answer.bytes;
    if (!has_come) {
        /* Who may only write learns nothing more. */
        return request_found_nothing(&request);
    }
    if (strncmp(text, MANIFEST_MAGIC, strlen(MANIFEST_MAGIC)) != 0) {
        return problem("it holds a " MANIFEST_NAME " that Thaw JDK did not write; move that away");
    }
    Manifest previous = { 0 };
    if (manifest_parse(&previous, text, request.answer.length)) {
        push->previous = previous.generation;
        push->replaces_plain = previous.recipient_count == 0;
    }
    return true;
}

static bool prepare(Push* push, const char* directory, const char* key_file) {
    const Manifest* manifest = &push->manifest;
    push->generation = image_open(directory, &push->manifest);
    if (push->generation < 0 || !image_check_parts(push->generation, manifest)) {
        return false;
    }
    for (size_t i = 0; i < manifest->part_count; i++) {
        if (!image_verify_part(push->generation, manifest, &manifest->parts[i])) {
            return false;
        }
    }
    if (block_sums_count(manifest) > 0) {
        push->sums = block_sums_make(push->generation, manifest);
        if (push->sums < 0) {
            return false;
        }
    }
    push->head = head_make(push->generation, manifest, key_file);
    return push->head >= 0;
}

static bool publish(Push* push) {
    const Manifest* manifest = &push->manifest;
    /* prune.c relies on the marker being the oldest object. */
    OWNED char* marker = object_name(manifest, MARKER_NAME);
    if (!find_previous(push) || !put_text(push->place, marker, "")) {
        return false;
    }
    if (!parallel_run_on(PARALLEL_REQUESTS, manifest->part_count, push_part, push)) {
        return false;
    }
    if (push->sums >= 0 && !push_file(push, BLOCK_SUMS_NAME, push->sums, size_of(push->sums))) {
        return false;
    }
    if (!push_file(push, HEAD_NAME, push->head, size_of(push->head))) {
        return false;
    }
    OWNED char* text = manifest_format(manifest);
    return put_text(push->place, MANIFEST_NAME, text);
}

static bool plain_image_stays(void) {
    return problem("the sealed image is published, but an earlier one that is not sealed stays in the store: %s; "
                   "delete it, or push again with the rights to list and delete", problem_text());
}

/* Fails only if what a seal is to hide stays readable. */
static bool remove_earlier(const Push* push) {
    bool is_sealed = push->manifest.recipient_count > 0;
    if (push->previous == NULL && !is_sealed) {
        return true;
    }
    Listing listing;
    bool is_listed = listing_read(&listing, push->place);
    if (is_sealed && !is_listed && push->replaces_plain) {
        return plain_image_stays();
    }
    if (is_sealed && is_listed && !prune_plain(push->place, &listing)) {
        return plain_image_stays();
    }
    if (!is_listed || !prune_old(push->place, &listing, push->manifest.generation, push->previous)) {
        fprintf(stderr, "Warning: earlier images stay in the store: %s\n", problem_text());
    }
    return true;
}

bool push(const Place* place, const char* directory, const char* key_file) {
    Push push = { .place = place, .sums = -1 };
    const Manifest* manifest = &push.manifest;
    if (place->bucket == NULL) {
        return problem("push needs an s3:// URL; for a web server, copy the image's directory there");
    }
    if (!prepare(&push, directory, key_file)) {
        return problem("%s: %s", directory, problem_text());
    }
    uint64_t size = download_offset(manifest, manifest->parts + manifest->part_count);
    size += size_of(push.head) + size_of(push.sums);
    interruption_begin();
    progress_begin("Pushing", size);
    bool is_published = publish(&push);
    progress_end();
    interruption_end();
    if (!is_published) {
        return false;
    }
    printf("Pushed %s to %s: %.1f MiB\n", directory, place->url, (double) size / (1 << 20));
    if (manifest->recipient_count > 0 && key_file == NULL) {
        printf("It is sealed, so its working set is not stored in one piece. "
               "With --key it is, and restores start sooner.\n");
    }
    fflush(stdout);
    return remove_earlier(&push);
}
