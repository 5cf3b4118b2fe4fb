/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "interruption.h"
#include "place.h"
#include "request.h"
#include "upload.h"
#include "url.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/parallel.h"
#include "util/progress.h"
#include "util/strings_list.h"
#include "xml.h"

/* S3 takes up to 10,000 parts, of which all but the last have at least 5 MiB. */
#define PART_BYTES (8 << 20)
#define MAX_PARTS  10000

typedef struct {
    const Place* place;
    const char* name;
    int fd;
    uint64_t size, part_size;
    char* query;  /* that names a multipart upload */
    Strings tags; /* of its parts */
} Upload;

static void Upload_cleanup(Upload* upload) {
    free(upload->query);
    Strings_cleanup(&upload->tags);
}

/* Sets the ETag, if it is wanted. */
static bool put(const Upload* upload, Section section, const char* query, char** tag, Error* error) {
    OWNED char* bytes = allocate(section.length);
    if (!read_at(upload->fd, bytes, section.length, section.offset)) {
        return fail_system(error, "cannot read %s", upload->name);
    }
    Request request = {
        .method = "PUT", .name = upload->name, .query = query, .body = bytes, .body_length = section.length
    };
    bool ok = request_send(&request, upload->place, error);
    free(request.answer.bytes);
    progress_advance(section.length);
    if (tag != NULL) {
        *tag = copy_text(request.answer.tag);
    }
    return ok;
}

static bool put_part(size_t number, void* context, Error* error) {
    const Upload* upload = context;
    uint64_t offset = number * upload->part_size;
    Section section = { offset, MIN(upload->part_size, upload->size - offset) };
    OWNED char* query = format_text("partNumber=%zu&%s", number + 1, upload->query);
    if (!put(upload, section, query, &upload->tags.items[number], error)) {
        return false;
    }
    if (*upload->tags.items[number] == '\0') {
        return fail(error, "the store gives a part of %s no ETag", upload->name);
    }
    return true;
}

/* Returns the text of an element of the answer, or NULL. */
static char* post(const Upload* upload, Request* request, const char* element, Error* error) {
    request->method = "POST";
    request->name = upload->name;
    request->body_length = strlen(request->body);
    char* text = NULL;
    if (request_send(request, upload->place, error)) {
        text = xml_find(request->answer.bytes, request->answer.length, element);
        if (text == NULL) {
            fail(error, "the store's answer to POST %s has no %s", upload->name, element);
        }
    }
    free(request->answer.bytes);
    return text;
}

static bool begin(Upload* upload, Error* error) {
    if (is_interrupted()) {
        return fail(error, "it was interrupted");
    }
    /* Without the answer, the upload could not be aborted. */
    Request request = { .query = "uploads=", .body = "", .outlasts_interruption = true };
    OWNED char* id = post(upload, &request, "UploadId", error);
    if (id == NULL) {
        return false;
    }
    OWNED char* escaped = url_escape(id);
    upload->query = format_text("uploadId=%s", escaped);
    return true;
}

static bool complete(const Upload* upload, size_t count, Error* error) {
    OWNED char* body = NULL;
    size_t length;
    FILE* out = allocated(open_memstream(&body, &length));
    fputs("<CompleteMultipartUpload>", out);
    for (size_t i = 0; i < count; i++) {
        fprintf(out, "<Part><PartNumber>%zu</PartNumber><ETag>%s</ETag></Part>", i + 1, upload->tags.items[i]);
    }
    fputs("</CompleteMultipartUpload>", out);
    fclose(out);
    /* S3 may take minutes, in which it sends only a space now and then. */
    Request request = { .query = upload->query, .body = body, .is_slow = true };
    OWNED char* result = post(upload, &request, "CompleteMultipartUploadResult", error);
    if (result != NULL || request.answer.status != 404) {
        return result != NULL;
    }
    /* If only the answer to a try was lost, the next one finds no upload, and the object is there. */
    OWNED char* first_byte = request_range(upload->place, upload->name, upload->size, (Section){ 0, 1 }, error);
    return first_byte != NULL;
}

/* The parts of an upload that is left open are paid for, and are in no listing. */
static void abort_upload(const Upload* upload) {
    SCOPED(Error) error = { 0 };
    Request request = {
        .method = "DELETE", .name = upload->name, .query = upload->query, .outlasts_interruption = true
    };
    if (!request_send(&request, upload->place, &error) && request.answer.status != 404) {
        fprintf(stderr, "Warning: an unfinished upload stays in the store: %s\n", error_text(&error));
    }
    free(request.answer.bytes);
}

bool upload(const Place* place, const char* name, int fd, uint64_t size, Error* error) {
    SCOPED(Upload) upload = {
        .place = place, .name = name, .fd = fd, .size = size, .part_size = MAX(PART_BYTES, howmany(size, MAX_PARTS))
    };
    if (size <= upload.part_size) {
        return put(&upload, (Section){ 0, size }, NULL, NULL, error);
    }
    if (!begin(&upload, error)) {
        return false;
    }
    size_t count = howmany(size, upload.part_size);
    upload.tags = (Strings){ allocate(count * sizeof(char*)), count };
    if (!parallel_run_on(PARALLEL_REQUESTS, count, put_part, &upload, error) || !complete(&upload, count, error)) {
        abort_upload(&upload);
        return false;
    }
    return true;
}
