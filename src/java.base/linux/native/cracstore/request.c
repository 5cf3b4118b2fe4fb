/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "credentials.h"
#include "image/download.h"
#include "image/image_layout.h"
#include "image/keys.h"
#include "image/manifest.h"
#include "interruption.h"
#include "md5.h"
#include "place.h"
#include "refusal.h"
#include "request.h"
#include "retry.h"
#include "settings.h"
#include "sigv4.h"
#include "transfer.h"
#include "url.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "xml.h"

/* An answer with an error may be longer than the range that was asked for. */
#define ERROR_LIMIT (64 << 10)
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
    if (request->only_creates) {
        transfer_add_header(transfer, "If-None-Match", "*");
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

static bool judge_refusal(Answer* answer, const Place* place, const Credentials* credentials, Error* error) {
    if (refusal_has_code(answer, PASSING_CODES)) {
        answer->outlook.may_pass = true;
    } else if (credentials != NULL && refusal_has_code(answer, EXPIRED_CODES)) {
        answer->outlook.may_pass = identity_expire(place->identity, credentials);
    }
    refusal_problem("the store", answer, error);
    if (answer->status / 100 == 3) {
        return error_wrap(error, "%s; no redirection is followed, so check the URL and the region", error_text(error));
    }
    if (answer->status == 403 && place->bucket != NULL && credentials == NULL) {
        return error_wrap(error,
                          "%s; the environment names no credentials: set " OWN_PREFIX "ACCESS_KEY_ID and " OWN_PREFIX
                          "SECRET_ACCESS_KEY, or on EC2 " OWN_PREFIX "INSTANCE_METADATA=true",
                          error_text(error));
    }
    return false;
}

static bool judge_range(Answer* answer, Section range, Error* error) {
    if (answer->status != 206) {
        answer->range_start = 0;
        answer->object_size = answer->length;
    }
    if (answer->is_too_long || answer->range_start != range.offset || answer->length > range.length) {
        return fail(error, "the server does not send the range that was asked for");
    }
    if (answer->length < range.length && range.offset + answer->length != answer->object_size) {
        answer->outlook.may_pass = true;
        return fail(error, "the store has sent %zu bytes instead of %" PRIu64, answer->length, range.length);
    }
    return true;
}

static bool try_once(Request* request, const Place* place, Error* error) {
    Answer* answer = &request->answer;
    free(answer->bytes);
    *answer = (Answer){ 0 };
    if (is_interrupted() && !request->outlasts_interruption) {
        return fail(error, "it was interrupted");
    }
    const Credentials* credentials = NULL;
    if (place->identity != NULL) {
        credentials = identity_credentials(place->identity, &place->client, &answer->outlook, error);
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
    if (!transfer_run(&transfer, &place->client, answer, error)) {
        return false;
    }
    if (is_refusal(request)) {
        return judge_refusal(answer, place, credentials, error);
    }
    if (request->range.length > 0) {
        return judge_range(answer, request->range, error);
    }
    if (answer->is_too_long) {
        return fail(error, "it is larger than the limit of %d MiB", MANIFEST_LIMIT >> 20);
    }
    return true;
}

bool request_send(Request* request, const Place* place, Error* error) {
    Retry retry = { .timeout_seconds = place->client.timeout_seconds,
                    .outlasts_interruption = request->outlasts_interruption };
    do {
        if (try_once(request, place, error)) {
            return true;
        }
    } while (retry_await(&retry, request->answer.outlook));

    const char* name = request->name ?: "the list of objects";
    if (retry.failures > 1) {
        return error_wrap(error, "%s %s, tried %d times: %s", request->method, name, retry.failures, error_text(error));
    }
    return error_wrap(error, "%s %s: %s", request->method, name, error_text(error));
}

bool request_found_nothing(const Request* request) {
    return request->answer.status == 403 || request->answer.status == 404;
}

char* request_range(const Place* place, const char* name, uint64_t object_size, Section range, Error* error) {
    Request request = { .method = "GET", .name = name, .range = range };
    if (request_send(&request, place, error)) {
        if (request.answer.object_size == object_size) {
            return request.answer.bytes;
        }
        fail_as(error, ERROR_DAMAGED, "the image is damaged: %s has %" PRIu64 " bytes instead of %" PRIu64, name,
                request.answer.object_size, object_size);
    }
    free(request.answer.bytes);
    return NULL;
}

char* request_part(const Place* place, const Manifest* manifest, const FileRecord* part, Section range, Error* error) {
    OWNED char* name = object_name(manifest, part->path);
    return request_range(place, name, part->size, range, error);
}

static bool read_manifest(const Place* place, int fd, Manifest* manifest, Error* error) {
    Request request = { .method = "GET", .name = MANIFEST_NAME };
    bool has_come = request_send(&request, place, error);
    OWNED char* text = request.answer.bytes;
    if (!has_come && request.answer.status == 404) {
        return error_wrap(error, "it holds no image: %s", error_text(error));
    }
    if (!has_come) {
        return false;
    }
    if (!write_at(fd, text, request.answer.length, 0)) {
        return fail_system(error, "cannot keep the manifest");
    }
    if (!manifest_read(manifest, fd, error)) {
        return false;
    }
    if (strncmp(manifest->generation, GENERATION_PREFIX, strlen(GENERATION_PREFIX)) != 0
        || download_size(manifest) >= DOWNLOAD_LIMIT) {
        return fail_as(error, ERROR_DAMAGED, "its manifest is damaged, or describes more than %" PRIu64 " GiB",
                       DOWNLOAD_LIMIT >> 30);
    }
    return true;
}

int request_manifest(const Place* place, Manifest* manifest, Error* error) {
    int fd = memfd_create("manifest", MFD_CLOEXEC);
    return read_manifest(place, fd, manifest, error) ? fd : -1;
}

char* object_name(const Manifest* manifest, const char* file) {
    return format_text("%s/%s", manifest->generation, file);
}
