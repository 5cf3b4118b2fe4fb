/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>

#include "place.h"
#include "request.h"
#include "store_commands.h"
#include "util/error.h"

#define CONFLICT            409
#define PRECONDITION_FAILED 412
#define NOT_IMPLEMENTED     501

bool claim(const Place* place, const char* name, Error* error) {
    Request request = { .method = "PUT", .name = name, .body = "", .only_creates = true };
    bool is_created = request_send(&request, place, error);
    free(request.answer.bytes);
    if (request.answer.status == PRECONDITION_FAILED || request.answer.status == CONFLICT) {
        return fail(error, "another replica is writing one");
    }
    /* In a store without conditions, each replica that misses writes, and the last image stays. */
    return is_created || request.answer.status == NOT_IMPLEMENTED;
}
