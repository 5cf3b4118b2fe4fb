/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cracimage.h"
#include "criu.h"
#include "post_dump.h"

/*
 * The script sends a byte, and gets one back unless the step fails or the engine dies.
 * CRIU passes a script no descriptors, so these name the ends of two pipes that CRIU holds.
 */
#define QUESTION_VARIABLE "CRAC_ENGINE_QUESTION_FD"
#define ANSWER_VARIABLE "CRAC_ENGINE_ANSWER_FD"

static int open_in_criu(const char* variable, int flags) {
    const char* fd = getenv(variable);
    return fd == NULL ? -1 : open(format_text("/proc/%d/fd/%s", getppid(), fd), flags);
}

int post_dump_script(const char* action) {
    char byte = 0;
    return strcmp(action, "post-dump") == 0 && (write(open_in_criu(QUESTION_VARIABLE, O_WRONLY), &byte, 1) != 1
                                                || read(open_in_criu(ANSWER_VARIABLE, O_RDONLY), &byte, 1) != 1);
}

static bool pass_to_criu(const char* variable, int fd) {
    return fcntl(fd, F_SETFD, 0) == 0 && setenv(variable, format_text("%d", fd), 1) == 0;
}

bool post_dump_run(Strings* command, const Options* options, bool (*step)(void* context), void* context) {
    int question[2];
    int answer[2];
    if (pipe2(question, O_CLOEXEC) != 0 || pipe2(answer, O_CLOEXEC) != 0
            || !pass_to_criu(QUESTION_VARIABLE, question[1]) || !pass_to_criu(ANSWER_VARIABLE, answer[0])) {
        return system_problem("cannot make a channel to CRIU");
    }
    strings_add(command, "--action-script=%s", engine_path());
    Criu criu;
    bool started = criu_start(&criu, command, options);
    close(question[1]);

    char byte;
    bool reached = started && read(question[0], &byte, 1) == 1;
    /* This process keeps the reading end, so the write cannot raise SIGPIPE. */
    bool done = reached && step(context) && write(answer[1], &byte, 1) == 1;
    char* cause = format_text("%s", problem_text());
    close(answer[1]);
    if (started && criu_wait(&criu, options) && !reached) {
        return problem("CRIU ended without a dump");
    }
    return done || (reached && problem("%s", cause));
}
