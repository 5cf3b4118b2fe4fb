/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "block_sums.h"
#include "extras.h"
#include "head.h"
#include "image/download.h"
#include "image/manifest.h"
#include "place.h"
#include "request.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/parallel.h"

/* Enough for most tables of a head. */
#define FIRST_BYTES (128 << 10)
#define RANGE_BYTES (256 << 10)

/* Fails unless the answer is that there is no such object, or not so much of it. */
static bool judge_failure(const Request* request) {
    return request_found_nothing(request) || request->answer.status == 416;
}

bool extras_get_head(const Place* place, const Manifest* manifest, Head* head, Error* error) {
    OWNED char* name = object_name(manifest, HEAD_NAME);
    Request request = { .method = "GET", .name = name, .range = { 0, FIRST_BYTES } };
    bool has_come = request_send(&request, place, error);
    OWNED char* table = request.answer.bytes;
    *head = (Head){ 0 };
    if (!has_come) {
        return judge_failure(&request);
    }
    uint64_t object_size = request.answer.object_size;
    uint64_t length = MIN(head_table_end(table, request.answer.length), object_size);
    if (length > request.answer.length) {
        free(table);
        table = request_range(place, name, object_size, (Section){ 0, length }, error);
        if (table == NULL) {
            return false;
        }
    }
    if (!head_parse(head, table, length, download_size(manifest)) || head->start + head->length != object_size) {
        free(head->pieces);
        *head = (Head){ 0 };
    }
    return true;
}

typedef struct {
    const Place* place;
    const char* name;
    char* bytes;
    uint64_t size;
    atomic_bool is_useless;
} Gathering;

static bool get_range(size_t number, void* context, Error* error) {
    Gathering* gathering = context;
    if (gathering->is_useless) {
        return true;
    }
    uint64_t offset = number * (uint64_t) RANGE_BYTES;
    Request request = { .method = "GET",
                        .name = gathering->name,
                        .range = { offset, MIN(RANGE_BYTES, gathering->size - offset) } };
    bool has_come = request_send(&request, gathering->place, error);
    OWNED char* bytes = request.answer.bytes;
    if (!has_come && !judge_failure(&request)) {
        return false;
    }
    if (!has_come || request.answer.object_size != gathering->size) {
        gathering->is_useless = true;
    } else {
        memcpy(gathering->bytes + offset, bytes, request.answer.length);
    }
    return true;
}

bool extras_get_sums(const Place* place, const Manifest* manifest, BlockSums** sums, Error* error) {
    *sums = NULL;
    if (block_sums_count(manifest) == 0) {
        return true;
    }
    OWNED char* name = object_name(manifest, BLOCK_SUMS_NAME);
    uint64_t size = block_sums_size(manifest);
    BlockSums* object = allocate(size);
    Gathering gathering = { .place = place, .name = name, .bytes = (char*) object, .size = size };
    bool ok = parallel_run_on(PARALLEL_REQUESTS, howmany(size, RANGE_BYTES), get_range, &gathering, error);
    if (ok && !gathering.is_useless && block_sums_are_whole(object, manifest)) {
        *sums = object;
    } else {
        free(object);
    }
    return ok;
}
