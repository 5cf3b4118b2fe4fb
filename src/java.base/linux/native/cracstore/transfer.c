/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <curl/curl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "interruption.h"
#include "retry.h"
#include "transfer.h"
#include "url.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"

/* A try ends after so long without a byte, and when it is slower than this on the whole. */
#define STALL_SECONDS          10
#define LEAST_BYTES_PER_SECOND (64 << 10)

/* Each keeps its connection open. */
static CURL** idle_handles;
static size_t idle_count;
static pthread_mutex_t handles_lock = PTHREAD_MUTEX_INITIALIZER;

typedef struct {
    Answer* answer;
    size_t limit;
} Receiving;

bool transfer_start_library(Error* error) {
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        return fail(error, "cannot start libcurl");
    }
    return true;
}

void transfer_add_header(Transfer* transfer, const char* name, const char* value) {
    if (transfer->header_count == MAX_HEADERS) {
        abort();
    }
    transfer->headers[transfer->header_count++] = format_text("%s: %s", name, value);
}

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

static size_t take_bytes(char* bytes, size_t one, size_t count, void* context) {
    const Receiving* receiving = context;
    Answer* answer = receiving->answer;
    if (count > receiving->limit - answer->length) {
        answer->is_too_long = true;
        return 0;
    }
    memcpy(answer->bytes + answer->length, bytes, count);
    answer->length += count;
    return count;
}

/* Retry-After is a number of seconds, or a date. */
static int64_t seconds_to_wait(const char* value) {
    char* end;
    int64_t seconds = strtoll(value, &end, 10);
    if (end[strspn(end, " \t\r\n")] != '\0') {
        seconds = curl_getdate(value, NULL) - time(NULL);
    }
    return MIN(MAX(seconds, 0), INT32_MAX);
}

static size_t take_header(char* bytes, size_t one, size_t count, void* context) {
    Answer* answer = context;
    OWNED char* name = format_text("%.*s", (int) count, bytes);
    char* value = name;
    strsep(&value, ":");
    if (value == NULL) {
        return count;
    }
    if (strcasecmp(name, "ETag") == 0) {
        sscanf(value, " %255[^\r\n]", answer->tag);
    } else if (strcasecmp(name, "Content-Range") == 0) {
        sscanf(value, " bytes %" SCNu64 "-%*u/%" SCNu64, &answer->range_start, &answer->object_size);
    } else if (strcasecmp(name, "Retry-After") == 0) {
        answer->outlook.wait_seconds = seconds_to_wait(value);
    } else if (strcasecmp(name, "x-amz-delete-marker") == 0) {
        answer->has_delete_marker = strstr(value, "true") != NULL;
    }
    return count;
}

/* libcurl asks about once a second, even while nothing moves. */
static int must_stop(void* context, curl_off_t to_get, curl_off_t got, curl_off_t to_send, curl_off_t sent) {
    return is_interrupted();
}

static void set_limits(CURL* handle, const Transfer* transfer, long timeout) {
    long stall = MIN(STALL_SECONDS, timeout);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, stall);
    if (transfer->is_slow) {
        curl_easy_setopt(handle, CURLOPT_TIMEOUT, PATIENCE_FACTOR * timeout);
    } else {
        size_t length = transfer->expected_length + transfer->body_length;
        curl_easy_setopt(handle, CURLOPT_TIMEOUT, timeout + (long) (length / LEAST_BYTES_PER_SECOND));
        curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
        curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, stall);
    }
    if (!transfer->outlasts_interruption) {
        curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, must_stop);
        curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    }
}

static void set_request(CURL* handle, const Transfer* transfer, const Client* client) {
    curl_easy_setopt(handle, CURLOPT_URL, transfer->url);
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, transfer->method);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, 256L << 10);
    /* What is trusted because it stays on this host must not pass through a proxy. */
    if (transfer->avoids_proxy || url_is_loopback(transfer->url)) {
        curl_easy_setopt(handle, CURLOPT_PROXY, "");
    }
    if (client->authorities != NULL) {
        curl_easy_setopt(handle, CURLOPT_CAINFO, client->authorities);
    }
    if (transfer->body != NULL) {
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t) transfer->body_length);
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, transfer->body);
    }
}

static struct curl_slist* take_headers(Transfer* transfer) {
    struct curl_slist* list = NULL;
    for (size_t i = 0; i < transfer->header_count; i++) {
        list = allocated(curl_slist_append(list, transfer->headers[i]));
        free(transfer->headers[i]);
    }
    transfer->header_count = 0;
    return list;
}

static bool is_passing_failure(CURLcode code) {
    switch (code) {
        case CURLE_COULDNT_RESOLVE_HOST:
        case CURLE_COULDNT_RESOLVE_PROXY:
        case CURLE_COULDNT_CONNECT:
        case CURLE_SSL_CONNECT_ERROR:
        case CURLE_OPERATION_TIMEDOUT:
        case CURLE_SEND_ERROR:
        case CURLE_RECV_ERROR:
        case CURLE_GOT_NOTHING:
        case CURLE_PARTIAL_FILE:
        case CURLE_HTTP2:
        case CURLE_HTTP2_STREAM:
            return true;
        default:
            return false;
    }
}

static bool is_passing_status(long status) {
    switch (status) {
        case 408:
        case 429:
        case 500:
        case 502:
        case 503:
        case 504:
            return true;
        default:
            return false;
    }
}

bool transfer_run(Transfer* transfer, const Client* client, Answer* answer, Error* error) {
    *answer = (Answer){ .bytes = allocated(malloc(transfer->limit + 1)), .range_start = UINT64_MAX };
    Receiving receiving = { answer, transfer->limit };
    struct curl_slist* headers = take_headers(transfer);
    char detail[CURL_ERROR_SIZE] = "";
    CURL* handle = take_handle();
    set_request(handle, transfer, client);
    set_limits(handle, transfer, client->timeout_seconds);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, take_bytes);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, &receiving);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, answer);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, detail);
    CURLcode code = curl_easy_perform(handle);
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &answer->status);
    give_back(handle);
    curl_slist_free_all(headers);
    answer->bytes[answer->length] = '\0';

    if (code == CURLE_OK || answer->is_too_long) {
        answer->outlook.may_pass = is_passing_status(answer->status);
        return true;
    }
    answer->outlook.may_pass = is_passing_failure(code);
    if (code == CURLE_ABORTED_BY_CALLBACK) {
        return fail(error, "it was interrupted");
    }
    return fail(error, "%s", *detail != '\0' ? detail : curl_easy_strerror(code));
}
