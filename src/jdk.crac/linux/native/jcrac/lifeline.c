/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "cracimage.h"
#include "lifeline.h"

bool lifeline_open(Lifeline* lifeline) {
    return pipe2(lifeline->ends, O_CLOEXEC) == 0 || system_problem("cannot make a pipe");
}

bool lifeline_tie(const Lifeline* lifeline, pid_t pid) {
    return lifeline_tie_with(lifeline, pid, SIGKILL);
}

/* Whichever end of a pipe is closed first signals the owner of the other. */
bool lifeline_tie_with(const Lifeline* lifeline, pid_t pid, int signal) {
    for (size_t i = 0; i < COUNT(lifeline->ends); i++) {
        int end = lifeline->ends[i];
        if (fcntl(end, F_SETOWN, pid) != 0 || fcntl(end, F_SETSIG, signal) != 0 || fcntl(end, F_SETFL, O_ASYNC) != 0) {
            return system_problem("cannot watch process %d", pid);
        }
    }
    return true;
}

void lifeline_cut(const Lifeline* lifeline) {
    close(lifeline->ends[0]);
    close(lifeline->ends[1]);
}
