/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "build/own_warm_up.h"
#include "crac_protocol.h"
#include "inputs/input_files.h"
#include "java_part.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/message.h"
#include "util/strings_list.h"

static bool is_url(const char* text) {
    size_t scheme = strspn(text, "abcdefghijklmnopqrstuvwxyz");
    return scheme > 0 && starts_with(text + scheme, "://");
}

/* A flag that is given several times has a line for each. A comma counts only before a URL, since a query may have one.
 */
static bool split(const char* list, Strings* urls, char** file, Error* error) {
    OWNED char* lines = copy_text(list);
    for (char* at = lines; (at = strchr(at, ',')) != NULL; at++) {
        *at = is_url(at + 1) ? '\n' : ',';
    }
    for (char *rest = lines, *entry; (entry = strsep(&rest, "\n")) != NULL;) {
        if (is_url(entry)) {
            strings_add(urls, "%s", entry);
        } else if (*file != NULL) {
            return fail(error, "it takes URLs, and at most one file of requests");
        } else {
            *file = input_path_from_here(entry);
        }
    }
    return true;
}

static bool send_requests(const Message* request, Error* error) {
    SCOPED(Strings) urls = { 0 };
    SCOPED(Strings) ports = message_all(request, CRAC_KEY_HELD_PORT);
    OWNED char* file = NULL;
    if (!split(message_last(request, CRAC_KEY_WARM_UP, ""), &urls, &file, error) || !java_start(error)) {
        return false;
    }
    jobject warm_up = java_new(error, JAVA_PACKAGE "OwnWarmUp", "([" JAVA_STRING JAVA_STRING "[" JAVA_STRING "I)V",
                               java_strings(&urls), java_string(file), java_strings(&ports),
                               (jint) message_number(request, CRAC_KEY_WARM_UP_MILLIS));
    return warm_up != NULL && java_call(error, warm_up, "run", "()V");
}

int own_warm_up(void) {
    /* The JVM's sockets must close when it closes them. */
    close_from(STDERR_FILENO + 1);
    SCOPED(Message) request = { 0 };
    SCOPED(Error) error = { 0 };
    message_read(&request, STDIN_FILENO);
    if (send_requests(&request, &error)) {
        return 0;
    }
    printf("-XX:CRaCWarmUp has failed: %s", error_text(&error));
    return 1;
}
