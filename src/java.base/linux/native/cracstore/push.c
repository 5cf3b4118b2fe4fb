/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "block_sums.h"
#include "cracimage.h"
#include "head.h"
#include "image/download.h"
#include "image/image_layout.h"
#include "image/image_verify.h"
#include "image/manifest.h"
#include "interruption.h"
#include "listing.h"
#include "place.h"
#include "prune.h"
#include "request.h"
#include "store_commands.h"
#include "upload.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/parallel.h"
#include "util/progress.h"

typedef struct {
    const Place* place;
    Image* image;
    const Manifest* manifest; /* the stored one */
    int head;
    int sums;       /* -1 if the image needs none */
    char* previous; /* the generation that is replaced, if one is known */
    bool replaces_plain;
} Push;

static void Push_cleanup(Push* push) {
    Image_cleanup(&push->image);
    descriptor_cleanup(&push->head);
    descriptor_cleanup(&push->sums);
    free(push->previous);
}

static uint64_t size_of(int fd) {
    return fd >= 0 ? (uint64_t) lseek(fd, 0, SEEK_END) : 0;
}

static bool push_file(const Push* push, const char* file, int fd, uint64_t size, Error* error) {
    OWNED char* name = object_name(push->manifest, file);
    return upload(push->place, name, fd, size, error);
}

static bool push_part(size_t number, void* context, Error* error) {
    const Push* push = context;
    const FileRecord* part = &push->manifest->parts[number];
    if (strcmp(part->path, MARKER_NAME) == 0) {
        return true;
    }
    int fd = openat(image_generation(push->image), part->path, O_RDONLY | O_CLOEXEC);
    bool ok = push_file(push, part->path, fd, part->size, error);
    close(fd);
    return ok;
}

static bool put_text(const Place* place, const char* name, const char* text, Error* error) {
    Request request = { .method = "PUT", .name = name, .body = text, .body_length = strlen(text) };
    bool ok = request_send(&request, place, error);
    free(request.answer.bytes);
    return ok;
}

/* Only an image of ours may be replaced. */
static bool find_previous(Push* push, Error* error) {
    Request request = { .method = "GET", .name = MANIFEST_NAME };
    bool has_come = request_send(&request, push->place, error);
    OWNED char* text = request.answer.bytes;
    if (!has_come) {
        /* Who may only write learns nothing more. */
        return request_found_nothing(&request);
    }
    if (strncmp(text, MANIFEST_MAGIC, strlen(MANIFEST_MAGIC)) != 0) {
        return fail(error, "it holds a " MANIFEST_NAME " that Thaw JDK did not write; move that away");
    }
    SCOPED(Manifest) previous = { 0 };
    if (manifest_parse(&previous, text, request.answer.length, IGNORE_ERROR)) {
        push->previous = TAKE(previous.generation);
        push->replaces_plain = previous.recipient_count == 0;
    }
    return true;
}

static bool prepare(Push* push, const char* directory, const char* key_file, Error* error) {
    push->image = image_open(directory, error);
    if (push->image == NULL || !image_verify_parts(push->image, error)) {
        return false;
    }
    push->manifest = image_stored_manifest(push->image);
    if (block_sums_count(push->manifest) > 0) {
        push->sums = block_sums_make(push->image, error);
        if (push->sums < 0) {
            return false;
        }
    }
    push->head = head_make(push->image, key_file, error);
    return push->head >= 0;
}

static bool publish(Push* push, Error* error) {
    const Manifest* manifest = push->manifest;
    /* prune.c relies on the marker being the oldest object. */
    OWNED char* marker = object_name(manifest, MARKER_NAME);
    if (!find_previous(push, error) || !put_text(push->place, marker, "", error)) {
        return false;
    }
    if (!parallel_run_on(PARALLEL_REQUESTS, manifest->part_count, push_part, push, error)) {
        return false;
    }
    if (push->sums >= 0 && !push_file(push, BLOCK_SUMS_NAME, push->sums, size_of(push->sums), error)) {
        return false;
    }
    if (!push_file(push, HEAD_NAME, push->head, size_of(push->head), error)) {
        return false;
    }
    OWNED char* text = manifest_format(manifest);
    return put_text(push->place, MANIFEST_NAME, text, error);
}

static bool plain_image_stays(Error* error) {
    return error_wrap(error,
                      "the sealed image is published, but an earlier one that is not sealed stays in the store: %s; "
                      "delete it, or push again with the rights to list and delete",
                      error_text(error));
}

/* Fails only if what a seal is to hide stays readable. */
static bool remove_earlier(const Push* push, Error* error) {
    bool is_sealed = push->manifest->recipient_count > 0;
    if (push->previous == NULL && !is_sealed) {
        return true;
    }
    SCOPED(Listing) listing = { 0 };
    bool is_listed = listing_read(&listing, push->place, error);
    if (is_sealed && !is_listed && push->replaces_plain) {
        return plain_image_stays(error);
    }
    if (is_sealed && is_listed && !prune_plain(push->place, &listing, error)) {
        return plain_image_stays(error);
    }
    if (!is_listed || !prune_old(push->place, &listing, push->manifest->generation, push->previous, error)) {
        fprintf(stderr, "Warning: earlier images stay in the store: %s\n", error_text(error));
    }
    return true;
}

bool push(const Place* place, const char* directory, const char* key_file, Error* error) {
    SCOPED(Push) push = { .place = place, .head = -1, .sums = -1 };
    if (place->bucket == NULL) {
        return fail(error, "push needs an s3:// URL; for a web server, copy the image's directory there");
    }
    if (!prepare(&push, directory, key_file, error)) {
        return error_wrap(error, "%s: %s", directory, error_text(error));
    }
    const Manifest* manifest = push.manifest;
    uint64_t size = download_size(manifest);
    size += size_of(push.head) + size_of(push.sums);
    interruption_begin();
    progress_begin("Pushing", size);
    bool is_published = publish(&push, error);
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
    return remove_earlier(&push, error);
}
