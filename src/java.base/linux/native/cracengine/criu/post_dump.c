/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "criu/criu.h"
#include "criu/post_dump.h"
#include "options.h"
#include "util/allocation.h"
#include "util/error.h"
#include "util/proc_files.h"
#include "util/strings_list.h"

/*
 * The script sends a byte, and gets one back unless the step fails or the engine dies.
 * CRIU passes a script no descriptors, so two variables name the ends of two pipes that CRIU holds.
 */

static int open_in_criu(const char* variable, int flags) {
    const char* fd = getenv(variable);
    return fd == NULL ? -1 : open(format_text("/proc/%d/fd/%s", getppid(), fd), flags);
}

int post_dump_script(const char* action) {
    char byte = 0;
    if (strcmp(action, "post-dump") != 0) {
        return 0;
    }
    if (write(open_in_criu(CRAC_QUESTION_VARIABLE, O_WRONLY), &byte, 1) != 1) {
        return 1;
    }
    return read(open_in_criu(CRAC_ANSWER_VARIABLE, O_RDONLY), &byte, 1) == 1 ? 0 : 1;
}

static bool pass_to_criu(const char* variable, int fd) {
    return fcntl(fd, F_SETFD, 0) == 0 && setenv(variable, format_text("%d", fd), 1) == 0;
}

bool post_dump_run(Strings* command, const Options* options, Step step, void* context, Error* error) {
    int question[2];
    int answer[2];
    if (pipe2(question, O_CLOEXEC) != 0 || pipe2(answer, O_CLOEXEC) != 0
        || !pass_to_criu(CRAC_QUESTION_VARIABLE, question[1]) || !pass_to_criu(CRAC_ANSWER_VARIABLE, answer[0])) {
        return fail_system(error, "cannot make a channel to CRIU");
    }
    strings_add(command, "--action-script=%s", own_program());
    Criu criu;
    if (!criu_start(&criu, command, options, error)) {
        return false;
    }
    close(question[1]);
    char byte;
    if (read(question[0], &byte, 1) != 1) {
        if (!criu_wait(&criu, options, error)) {
            return false;
        }
        return fail(error, "CRIU ended without a dump");
    }
    /* This process keeps the reading end, so the write cannot raise SIGPIPE. */
    bool is_done = step(context, error) && write(answer[1], &byte, 1) == 1;
    close(answer[1]);
    criu_wait(&criu, options, IGNORE_ERROR);
    return is_done;
}
