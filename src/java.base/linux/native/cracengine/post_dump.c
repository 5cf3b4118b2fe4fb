/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "criu.h"
#include "post_dump.h"
#include "problem.h"

/* The script sends a byte, and gets one back unless the step fails or the engine dies. */

int post_dump_script(const char* action) {
    char byte = 0;
    return strcmp(action, "post-dump") == 0 && (write(STDIN_FILENO, &byte, 1) != 1 || read(STDIN_FILENO, &byte, 1) != 1);
}

bool post_dump_run(Strings* command, const Options* options, bool (*step)(void* context), void* context) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        return system_problem("cannot make a channel to CRIU");
    }
    strings_add(command, "--action-script=%s", engine_path());
    /* A script inherits only CRIU's standard streams. */
    Criu criu;
    bool started = criu_start(&criu, command, options, ends[1]);
    close(ends[1]);

    char byte;
    bool reached = started && read(ends[0], &byte, 1) == 1;
    bool done = reached && step(context);
    char* cause = format_text("%s", problem_text());
    if (done) {
        send(ends[0], &byte, 1, MSG_NOSIGNAL);
    }
    close(ends[0]);
    if (started && criu_wait(&criu, options) && !reached) {
        return problem("CRIU ended without a dump");
    }
    return done || (reached && problem("%s", cause));
}
