/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* jcrac push and pull. */

#include <unistd.h>

#include "children.h"
#include "commands.h"
#include "crac_protocol.h"

static bool become_helper(const char* action, const char* url, const char* directory, const Request* request) {
    char* program = format_text("%s/lib/" CRAC_STORE_PROGRAM, jdk_home());
    if (!is_store_url(url) || is_store_url(directory)) {
        return problem("the forms are push IMAGE s3://BUCKET/PREFIX and pull URL IMAGE");
    }
    execl(program, program, action, url, format_text("%d", request->timeout_seconds), directory, request->key_file, NULL);
    return system_problem("cannot run %s", program);
}

bool push(Image* image, const Request* request) {
    return become_helper(CRAC_STORE_PUSH, request->destination, image->directory, request);
}

bool pull(Image* url, const Request* request) {
    return become_helper(CRAC_STORE_PULL, url->directory, request->destination, request);
}
