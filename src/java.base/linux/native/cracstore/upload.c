/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "request.h"
#include "upload.h"
#include "xml.h"

/* S3 takes up to 10,000 parts, of which all but the last have at least 5 MiB. */
#define PART_BYTES (8 << 20)
#define MAX_PARTS  10000

typedef struct {
    const Place* place;
    const char* name;
    int fd;
    uint64_t size, part_size;
    char* id;               /* escaped */
    char** tags;
} Upload;

static bool put(const Upload* upload, Section section, Request* request) {
    char* bytes = allocate(section.length);
    *request = (Request) { .method = "PUT", .name = upload->name, .query = request->query, .body = bytes, .body_length = section.length };
    bool ok = (read_at(upload->fd, bytes, section.length, section.offset) || system_problem("cannot read %s", upload->name))
           && request_send(request, upload->place);
    free(request->bytes);
    free(bytes);
    progress_advance(section.length);
    return ok;
}

static bool put_part(size_t number, void* context) {
    const Upload* upload = context;
    uint64_t offset = number * upload->part_size;
    Request request = { .query = format_text("partNumber=%zu&uploadId=%s", number + 1, upload->id) };
    bool ok = put(upload, (Section) { offset, MIN(upload->part_size, upload->size - offset) }, &request);
    upload->tags[number] = format_text("%s", request.tag);
    return ok && (*request.tag != '\0' || problem("the store gives a part of %s no ETag", upload->name));
}

/* Returns the text of an element of the answer, or NULL. */
static char* post(const Upload* upload, const char* query, const char* body, const char* element, long* status) {
    Request request = { .method = "POST", .name = upload->name, .query = query, .body = body, .body_length = strlen(body) };
    char* text = NULL;
    if (request_send(&request, upload->place) && (text = xml_find(request.bytes, request.length, element)) == NULL) {
        problem("the store's answer to POST %s has no %s", upload->name, element);
    }
    free(request.bytes);
    *status = request.status;
    return text;
}

static bool complete(const Upload* upload, size_t count) {
    char* body;
    size_t length;
    FILE* out = allocated(open_memstream(&body, &length));
    fputs("<CompleteMultipartUpload>", out);
    for (size_t i = 0; i < count; i++) {
        fprintf(out, "<Part><PartNumber>%zu</PartNumber><ETag>%s</ETag></Part>", i + 1, upload->tags[i]);
    }
    fputs("</CompleteMultipartUpload>", out);
    fclose(out);
    long status;
    /* If only the answer to a try was lost, the next one finds no upload, and the object is there. */
    return post(upload, format_text("uploadId=%s", upload->id), body, "CompleteMultipartUploadResult", &status) != NULL
        || (status == 404 && request_range(upload->place, upload->name, upload->size, (Section) { 0, 1 }) != NULL);
}

bool upload(const Place* place, const char* name, int fd, uint64_t size) {
    Upload upload = { .place = place, .name = name, .fd = fd, .size = size, .part_size = MAX(PART_BYTES, howmany(size, MAX_PARTS)) };
    if (size <= upload.part_size) {
        return put(&upload, (Section) { 0, size }, &(Request) { 0 });
    }
    long status;
    const char* id = post(&upload, "uploads=", "", "UploadId", &status);
    if (id == NULL) {
        return false;
    }
    size_t count = howmany(size, upload.part_size);
    upload.id = escaped(id);
    upload.tags = allocate(count * sizeof(char*));
    if (parallel_run_on(PARALLEL_REQUESTS, count, put_part, &upload) && complete(&upload, count)) {
        return true;
    }
    /* The parts of an upload that is left open are paid for, and are in no listing. */
    char* cause = format_text("%s", problem_text());
    request_send(&(Request) { .method = "DELETE", .name = name, .query = format_text("uploadId=%s", upload.id) }, place);
    return problem("%s", cause);
}
