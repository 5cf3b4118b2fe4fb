/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <signal.h>
#include <unistd.h>

#include "children.h"
#include "commands.h"
#include "crac_protocol.h"

bool run(Image* image, const Request* request) {
    if (image->manifest.tool == NULL) {
        return problem("it was not built with --tool; restore it with java -XX:CRaCRestoreFrom");
    }
    char** command = NULL;
    size_t count = 0;
    *APPEND(command, count) = java_path();
    *APPEND(command, count) = format_text("-XX:CRaCRestoreFrom=%s", image->directory);
    *APPEND(command, count) = "-XX:-CRaCIgnoreRestoreIfUnavailable";
    *APPEND(command, count) = CRAC_TOOL_MAIN;
    for (char** argument = request->command; (*APPEND(command, count) = *argument) != NULL; argument++) {
    }
    close(image->generation);
    signal(SIGXFSZ, SIG_DFL);
    execv(command[0], command);
    return system_problem("cannot run %s", command[0]);
}
