/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "process/lifeline.h"
#include "util/allocation.h"
#include "util/error.h"

bool lifeline_open(Lifeline* lifeline, Error* error) {
    if (pipe2(lifeline->ends, O_CLOEXEC) != 0) {
        return fail_system(error, "cannot make a pipe");
    }
    return true;
}

bool lifeline_tie(const Lifeline* lifeline, pid_t pid, Error* error) {
    return lifeline_tie_with(lifeline, pid, SIGKILL, error);
}

/* Whichever end of a pipe is closed first signals the owner of the other. */
bool lifeline_tie_with(const Lifeline* lifeline, pid_t pid, int signal, Error* error) {
    for (size_t i = 0; i < COUNT(lifeline->ends); i++) {
        int end = lifeline->ends[i];
        if (fcntl(end, F_SETOWN, pid) != 0 || fcntl(end, F_SETSIG, signal) != 0 || fcntl(end, F_SETFL, O_ASYNC) != 0) {
            return fail_system(error, "cannot watch process %d", pid);
        }
    }
    return true;
}

void lifeline_cut(const Lifeline* lifeline) {
    close(lifeline->ends[0]);
    close(lifeline->ends[1]);
}
