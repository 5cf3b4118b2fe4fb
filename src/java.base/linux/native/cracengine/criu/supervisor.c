/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "criu/criu.h"
#include "criu/supervisor.h"
#include "options.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/strings_list.h"

/* As PID 1 this process also inherits orphans. */
static void reap(pid_t jvm) {
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (pid == jvm) {
            exit(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
        }
    }
}

void supervise(Strings* command, const Options* options, pid_t jvm, Error* error) {
    strings_add(command, "--restore-detached");
    strings_add(command, "--restore-sibling");
    /* Where CRIU cannot leave its statistics. */
    strings_add(command, "--work-dir=/proc");

    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    signal(SIGCHLD, SIG_DFL);
    if (!criu_run(command, options, error)) {
        return;
    }
    close_from(STDIN_FILENO);

    for (;;) {
        siginfo_t info;
        reap(jvm);
        if (sigwaitinfo(&all, &info) > 0 && info.si_signo != SIGCHLD) {
            /* A terminal signals the whole process group. */
            if (info.si_code != SI_KERNEL || getpgid(jvm) != getpgrp()) {
                kill(jvm, info.si_signo);
            }
        }
    }
}
