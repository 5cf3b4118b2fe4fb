/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <curl/curl.h>
#include <inttypes.h>
#include <pthread.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "request.h"
#include "xml.h"

#define MAX_TRIES        8
#define FIRST_PAUSE_MS   50
/* An answer with an error may be longer than the range that was asked for. */
#define ERROR_LIMIT      (64 << 10)
/* A try ends after so long without a byte, and when it is slower than this on the whole. */
#define STALL_SECONDS    10
#define LEAST_BYTES_PER_SECOND (64 << 10)

/* Each keeps its connection open. */
static CURL** idle_handles;
static size_t idle_count;
static pthread_mutex_t handles_lock = PTHREAD_MUTEX_INITIALIZER;

static CURL* take_handle(void) {
    pthread_mutex_lock(&handles_lock);
    CURL* handle = idle_count > 0 ? idle_handles[--idle_count] : allocated(curl_easy_init());
    pthread_mutex_unlock(&handles_lock);
    return handle;
}

static void give_back(CURL* handle) {
    curl_easy_reset(handle);
    pthread_mutex_lock(&handles_lock);
    *APPEND(idle_handles, idle_count) = handle;
    pthread_mutex_unlock(&handles_lock);
}

static size_t limit_of(const Request* request) {
    return request->range.length > 0 ? MAX(request->range.length, ERROR_LIMIT) : MANIFEST_LIMIT;
}

static size_t take_bytes(char* bytes, size_t one, size_t count, void* context) {
    Request* request = context;
    if (count > limit_of(request) - request->length) {
        return 0;
    }
    memcpy(request->bytes + request->length, bytes, count);
    request->length += count;
    return count;
}

typedef struct {
    Request* request;
    uint64_t first;         /* of the range that the answer has */
} Heading;

static size_t take_header(char* bytes, size_t one, size_t count, void* context) {
    Heading* heading = context;
    char *line = format_text("%.*s", (int) count, bytes), *value = line, *name = strsep(&value, ":");
    if (value != NULL && strcasecmp(name, "ETag") == 0) {
        sscanf(value, " %255[^\r\n]", heading->request->tag);
    } else if (value != NULL && strcasecmp(name, "Content-Range") == 0) {
        sscanf(value, " bytes %" SCNu64 "-%*u/%" SCNu64, &heading->first, &heading->request->object_size);
    }
    free(line);
    return count;
}

/* The store compares the body with this hash. */
static struct curl_slist* make_headers(const Request* request, const Place* place) {
    uint8_t hash[crypto_hash_sha256_BYTES];
    char hex[2 * sizeof(hash) + 1], line[128];
    crypto_hash_sha256(hash, (const uint8_t*) request->body, request->body_length);
    snprintf(line, sizeof(line), "x-amz-content-sha256: %s", sodium_bin2hex(hex, sizeof(hex), hash, sizeof(hash)));
    struct curl_slist* headers = place->signing != NULL ? curl_slist_append(NULL, line) : NULL;
    if (place->signing != NULL && place->token != NULL) {
        char* token = format_text("x-amz-security-token: %s", place->token);
        headers = curl_slist_append(headers, token);
        free(token);
    }
    /* A cache on the way must not hide a newer image. */
    if (request->range.length == 0 && request->body == NULL) {
        headers = curl_slist_append(headers, "Cache-Control: no-cache");
    }
    return request->body != NULL ? curl_slist_append(headers, "Content-Type: application/octet-stream") : headers;
}

static void set_up(CURL* handle, Request* request, const Place* place) {
    char range[48];
    snprintf(range, sizeof(range), "%" PRIu64 "-%" PRIu64, request->range.offset, request->range.offset + request->range.length - 1);
    const char* url = request->name != NULL ? format_text("%s%s", place->base, escaped_path(request->name)) : place->bucket;
    long stall = MIN(STALL_SECONDS, place->timeout_seconds);
    curl_easy_setopt(handle, CURLOPT_URL, request->query != NULL ? format_text("%s?%s", url, request->query) : url);
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(handle, CURLOPT_RANGE, request->range.length > 0 ? range : NULL);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, 256L << 10);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, stall);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, stall);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT, place->timeout_seconds + (long) ((request->range.length + request->body_length) / LEAST_BYTES_PER_SECOND));
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_bytes);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, request);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, take_header);
    if (place->authorities != NULL) {
        curl_easy_setopt(handle, CURLOPT_CAINFO, place->authorities);
    }
    if (request->body != NULL) {
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t) request->body_length);
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request->body);
    }
}

static bool sign(CURL* handle, const Place* place) {
    return place->signing == NULL
        || (curl_easy_setopt(handle, CURLOPT_AWS_SIGV4, place->signing) == CURLE_OK
            && curl_easy_setopt(handle, CURLOPT_USERNAME, place->key_id) == CURLE_OK
            && curl_easy_setopt(handle, CURLOPT_PASSWORD, place->secret) == CURLE_OK)
        || problem("libcurl %s cannot sign requests; that takes version 7.88", curl_version_info(CURLVERSION_NOW)->version);
}

static bool is_passing_failure(CURLcode code) {
    switch (code) {
        case CURLE_COULDNT_RESOLVE_HOST: case CURLE_COULDNT_CONNECT: case CURLE_SSL_CONNECT_ERROR: case CURLE_OPERATION_TIMEDOUT:
        case CURLE_SEND_ERROR: case CURLE_RECV_ERROR: case CURLE_GOT_NOTHING: case CURLE_PARTIAL_FILE:
        case CURLE_HTTP2: case CURLE_HTTP2_STREAM:
            return true;
        default:
            return false;
    }
}

static bool judge_answer(Request* request, const Place* place, uint64_t first, bool* may_pass) {
    long status = request->status;
    /* The end of an upload can fail after its status has been sent. */
    char* code = status / 100 != 2 || strcmp(request->method, "POST") == 0 ? xml_find(request->bytes, request->length, "Code") : NULL;
    if (status / 100 != 2 || code != NULL) {
        char* message = xml_find(request->bytes, request->length, "Message");
        *may_pass = status == 408 || status == 429 || status == 500 || (status >= 502 && status <= 504)
                 || (code != NULL && strstr(" RequestTimeout InternalError SlowDown ", format_text(" %s ", code)) != NULL);
        return problem("the store answers %ld%s%.80s%s%.300s%s", status, code != NULL ? " " : "", code ?: "", message != NULL ? ": " : "", message ?: "",
                       status / 100 == 3 ? "; no redirection is followed, so check the URL and AWS_REGION"
                       : status == 403 && place->bucket != NULL && place->signing == NULL ? "; AWS_ACCESS_KEY_ID is not set" : "");
    } else if (request->range.length == 0) {
        return true;
    }
    request->object_size = status == 206 ? request->object_size : request->length;
    if (request->range.offset != (status == 206 ? first : 0) || request->length > request->range.length) {
        return problem("the server does not send the range that was asked for");
    }
    *may_pass = true;
    return request->length == request->range.length || request->range.offset + request->length == request->object_size
        || problem("the store has sent %zu bytes instead of %" PRIu64, request->length, request->range.length);
}

static bool try_once(Request* request, const Place* place, bool* may_pass) {
    CURL* handle = take_handle();
    Heading heading = { request, UINT64_MAX };
    char error[CURL_ERROR_SIZE] = "";
    struct curl_slist* headers = make_headers(request, place);
    request->length = request->object_size = 0;
    request->status = 0;
    set_up(handle, request, place);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, &heading);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, error);
    bool is_signed = sign(handle, place);
    CURLcode code = is_signed ? curl_easy_perform(handle) : CURLE_NOT_BUILT_IN;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &request->status);
    give_back(handle);
    curl_slist_free_all(headers);
    *may_pass = is_passing_failure(code);
    if (code == CURLE_WRITE_ERROR && request->status / 100 == 2) {
        return request->range.length > 0 ? problem("the server does not send the range that was asked for")
                                         : problem("it is larger than the limit of %d MiB", MANIFEST_LIMIT >> 20);
    }
    return is_signed && (code == CURLE_OK || code == CURLE_WRITE_ERROR ? judge_answer(request, place, heading.first, may_pass)
                                                                       : problem("%s", *error != '\0' ? error : curl_easy_strerror(code)));
}

static time_t now_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

bool request_send(Request* request, const Place* place) {
    time_t deadline = now_seconds() + place->timeout_seconds;
    request->bytes = allocated(malloc(limit_of(request)));
    for (int tries = 1; ; tries++) {
        bool may_pass;
        if (try_once(request, place, &may_pass)) {
            return true;
        } else if (!may_pass || tries == MAX_TRIES || now_seconds() >= deadline) {
            return problem("%s %s%s: %s", request->method, request->name ?: "the list of objects",
                           tries > 1 ? format_text(", tried %d times", tries) : "", problem_text());
        }
        /* Many hosts that have met the same failure must not come back at the same moment. */
        uint32_t pause = (FIRST_PAUSE_MS * 1000u) << (tries - 1);
        usleep(pause / 2 + randombytes_uniform(pause / 2));
    }
}

char* request_range(const Place* place, const char* name, uint64_t object_size, Section range) {
    Request request = { .method = "GET", .name = name, .range = range };
    if (request_send(&request, place)
            && (request.object_size == object_size
                || problem("the image is damaged: %s has %" PRIu64 " bytes instead of %" PRIu64, name, request.object_size, object_size))) {
        return request.bytes;
    }
    free(request.bytes);
    return NULL;
}

int request_manifest(const Place* place, Manifest* manifest) {
    Request request = { .method = "GET", .name = MANIFEST_NAME };
    int fd = memfd_create("manifest", MFD_CLOEXEC);
    bool ok = (request_send(&request, place) || (request.status == 404 && problem("it holds no image: %s", problem_text())))
           && (write_at(fd, request.bytes, request.length, 0) || system_problem("cannot keep the manifest"))
           && image_read_manifest(fd, manifest)
           && ((strncmp(manifest->generation, GENERATION_PREFIX, strlen(GENERATION_PREFIX)) == 0
                && download_offset(manifest, manifest->parts + manifest->part_count) < DOWNLOAD_LIMIT)
               || problem("its manifest is damaged, or describes more than %" PRIu64 " GiB", DOWNLOAD_LIMIT >> 30));
    free(request.bytes);
    return ok ? fd : -1;
}

char* object_name(const Manifest* manifest, const char* file) {
    return format_text("%s/%s", manifest->generation, file);
}
