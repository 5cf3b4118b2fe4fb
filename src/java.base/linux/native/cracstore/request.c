/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "interruption.h"
#include "md5.h"
#include "owned.h"
#include "refusal.h"
#include "request.h"
#include "settings.h"
#include "sigv4.h"
#include "url.h"
#include "xml.h"

/* An answer with an error may be longer than the range that was asked for. */
#define ERROR_LIMIT   (64 << 10)
/* The last two say that the body was damaged on the way. */
#define PASSING_CODES " RequestTimeout InternalError SlowDown BadDigest XAmzContentSHA256Mismatch "
#define EXPIRED_CODES " ExpiredToken TokenRefreshRequired "

static bool has_method(const Request* request, const char* method) {
    return strcmp(request->method, method) == 0;
}

static char* url_of(const Request* request, const Place* place) {
    OWNED char* name = url_escape_path(request->name ?: "");
    const char* base = request->name != NULL ? place->base : place->bucket;
    if (request->query == NULL) {
        return format_text("%s%s", base, name);
    }
    return format_text("%s%s?%s", base, name, request->query);
}

static void add_headers(Transfer* transfer, const Request* request) {
    if (request->range.length > 0) {
        uint64_t last = request->range.offset + request->range.length - 1;
        OWNED char* range = format_text("bytes=%" PRIu64 "-%" PRIu64, request->range.offset, last);
        transfer_add_header(transfer, "Range", range);
    }
    /* A cache on the way must not hide a newer image. A store keeps this header of a PUT, and serves it. */
    if (request->name == NULL || strcmp(request->name, MANIFEST_NAME) == 0) {
        transfer_add_header(transfer, "Cache-Control", "no-cache");
    }
    if (request->body != NULL) {
        transfer_add_header(transfer, "Content-Type", "application/octet-stream");
    }
    /* A bucket with Object Lock takes nothing without it. */
    if (has_method(request, "PUT")) {
        uint8_t digest[MD5_BYTES];
        md5(digest, request->body, request->body_length);
        OWNED char* text = to_base64(digest, sizeof(digest));
        transfer_add_header(transfer, "Content-MD5", text);
    }
}

static bool is_refusal(const Request* request) {
    const Answer* answer = &request->answer;
    if (answer->status / 100 != 2) {
        return true;
    }
    if (!has_method(request, "POST")) {
        return false;
    }
    /* The end of an upload can fail after its status has been sent. */
    OWNED char* code = xml_find(answer->bytes, answer->length, "Code");
    return code != NULL;
}

static bool judge_refusal(Answer* answer, const Place* place, const Credentials* credentials) {
    if (refusal_has_code(answer, PASSING_CODES)) {
        answer->outlook.may_pass = true;
    } else if (credentials != NULL && refusal_has_code(answer, EXPIRED_CODES)) {
        answer->outlook.may_pass = identity_expire(place->identity, credentials);
    }
    refusal_problem("the store", answer);
    if (answer->status / 100 == 3) {
        return problem("%s; no redirection is followed, so check the URL and the region", problem_text());
    }
    if (answer->status == 403 && place->bucket != NULL && credentials == NULL) {
        return problem("%s; the environment names no credentials: set " OWN_PREFIX "ACCESS_KEY_ID and "
                       OWN_PREFIX "SECRET_ACCESS_KEY, or on EC2 " OWN_PREFIX "INSTANCE_METADATA=true", problem_text());
    }
    return false;
}

static bool judge_range(Answer* answer, Section range) {
    if (answer->status != 206) {
        answer->range_start = 0;
        answer->object_size = answer->length;
    }
    if (answer->is_too_long || answer->range_start != range.offset || answer->length > range.length) {
        return problem("the server does not send the range that was asked for");
    }
    if (answer->length < range.length && range.offset + answer->length != answer->object_size) {
        answer->outlook.may_pass = true;
        return problem("the store has sent %zu bytes instead of %" PRIu64, answer->length, range.length);
    }
    return true;
}

static bool try_once(Request* request, const Place* place) {
    Answer* answer = &request->answer;
    free(answer->bytes);
    *answer = (Answer) { 0 };
    if (is_interrupted() && !request->outlasts_interruption) {
        return problem("it was interrupted");
    }
    const Credentials* credentials = NULL;
    if (place->identity != NULL) {
        credentials = identity_credentials(place->identity, &place->client, &answer->outlook);
        if (credentials == NULL) {
            return false;
        }
    }
    OWNED char* url = url_of(request, place);
    Transfer transfer = {
        .method = request->method,
        .url = url,
        .body = request->body,
        .body_length = request->body_length,
        .limit = request->range.length > 0 ? MAX(request->range.length, ERROR_LIMIT) : MANIFEST_LIMIT,
        .expected_length = request->range.length,
        .is_slow = request->is_slow,
        .outlasts_interruption = request->outlasts_interruption,
    };
    add_headers(&transfer, request);
    if (credentials != NULL) {
        sigv4_sign(&transfer, credentials, place->region);
    }
    if (!transfer_run(&transfer, &place->client, answer)) {
        return false;
    }
    if (is_refusal(request)) {
        return judge_refusal(answer, place, credentials);
    }
    if (request->range.length > 0) {
        return judge_range(answer, request->range);
    }
    if (answer->is_too_long) {
        return problem("it is larger than the limit of %d MiB", MANIFEST_LIMIT >> 20);
    }
    return true;
}

bool request_send(Request* request, const Place* place) {
    Retry retry = { .timeout_seconds = place->client.timeout_seconds,
                    .outlasts_interruption = request->outlasts_interruption };
    do {
        if (try_once(request, place)) {
            return true;
        }
    } while (retry_await(&retry, request->answer.outlook));

    const char* name = request->name ?: "the list of objects";
    if (retry.failures > 1) {
        return problem("%s %s, tried %d times: %s", request->method, name, retry.failures, problem_text());
    }
    return problem("%s %s: %s", request->method, name, problem_text());
}

bool request_found_nothing(const Request* request) {
    return request->answer.status == 403 || request->answer.status == 404;
}

char* request_range(const Place* place, const char* name, uint64_t object_size, Section range) {
    Request request = { .method = "GET", .name = name, .range = range };
    if (request_send(&request, place)) {
        if (request.answer.object_size == object_size) {
            return request.answer.bytes;
        }
        problem("the image is damaged: %s has %" PRIu64 " bytes instead of %" PRIu64,
                name, request.answer.object_size, object_size);
    }
    free(request.answer.bytes);
    return NULL;
}

char* request_part(const Place* place, const Manifest* manifest, const FileRecord* part, Section range) {
    OWNED char* name = object_name(manifest, part->path);
    return request_range(place, name, part->size, range);
}

static bool read_manifest(const Place* place, int fd, Manifest* manifest) {
    Request request = { .method = "GET", .name = MANIFEST_NAME };
    bool has_come = request_send(&request, place);
    OWNED char* text = request.answer.bytes;
    if (!has_come && request.answer.status == 404) {
        return problem("it holds no image: %s", problem_text());
    }
    if (!has_come) {
        return false;
    }
    if (!write_at(fd, text, request.answer.length, 0)) {
        return system_problem("cannot keep the manifest");
    }
    if (!image_read_manifest(fd, manifest)) {
        return false;
    }
    if (strncmp(manifest->generation, GENERATION_PREFIX, strlen(GENERATION_PREFIX)) != 0
            || download_offset(manifest, manifest->parts + manifest->part_count) >= DOWNLOAD_LIMIT) {
        return problem("its manifest is damaged, or describes more than %" PRIu64 " GiB", DOWNLOAD_LIMIT >> 30);
    }
    return true;
}

int request_manifest(const Place* place, Manifest* manifest) {
    int fd = memfd_create("manifest", MFD_CLOEXEC);
    return read_manifest(place, fd, manifest) ? fd : -1;
}

char* object_name(const Manifest* manifest, const char* file) {
    return format_text("%s/%s", manifest->generation, file);
}
