/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <unistd.h>

#include "children.h"
#include "commands.h"
#include "crac_protocol.h"

bool run(Image* image, const Request* request) {
    if (image->manifest.tool == NULL) {
        return problem("it was not built with --tool; restore it with java -XX:CRaCRestoreFrom");
    }
    char** options = NULL;
    size_t count = 0;
    if (request->key_file != NULL) {
        *APPEND(options, count) = key_option(request->key_file);
    }
    *APPEND(options, count) = CRAC_TOOL_MAIN;
    for (char** argument = request->command; (*APPEND(options, count) = *argument) != NULL; argument++) {
    }
    close(image->generation);
    return become_restore(image->directory, options);
}
