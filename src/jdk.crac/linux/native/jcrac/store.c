/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* jcrac push and pull. */

#include <unistd.h>

#include "children.h"
#include "commands.h"
#include "crac_protocol.h"

static bool become_helper(const char* action, const char* url, const char* directory, const Request* request) {
    const char** command = NULL;
    size_t count = 0;
    *APPEND(command, count) = format_text("%s/lib/" CRAC_STORE_PROGRAM, jdk_home());
    *APPEND(command, count) = action;
    *APPEND(command, count) = url;
    *APPEND(command, count) = format_text("%d", request->timeout_seconds);
    *APPEND(command, count) = directory;
    for (size_t i = 0; i < request->public_key_count; i++) {
        *APPEND(command, count) = request->public_keys[i];
    }
    *APPEND(command, count) = request->key_file;
    *APPEND(command, count) = NULL;
    execv(command[0], (char**) command);
    return system_problem("cannot run %s", command[0]);
}

static bool check_form(const char* url, const char* directory) {
    return (is_store_url(url) && !is_store_url(directory))
        || problem("the forms are push IMAGE s3://BUCKET/PREFIX and pull URL IMAGE");
}

bool push(Image* image, const Request* request) {
    return check_form(request->destination, image->directory) && open_image(image) && check_secrets(&image->manifest, request)
        && become_helper(CRAC_STORE_PUSH, request->destination, image->directory, request);
}

bool pull(Image* url, const Request* request) {
    return check_form(url->directory, request->destination)
        && become_helper(CRAC_STORE_PULL, url->directory, request->destination, request);
}
