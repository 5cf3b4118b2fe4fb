/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "children.h"
#include "cracimage.h"

char* jdk_home(void) {
    return dirname(dirname(realpath("/proc/self/exe", NULL)));
}

char* java_path(void) {
    return format_text("%s/bin/java", jdk_home());
}

static pid_t start(char** command, int output, int signal_of_orphan) {
    int report[2], error;
    pid_t pid = pipe2(report, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, signal_of_orphan);
        signal(SIGXFSZ, SIG_DFL);
        if (output >= 0) {
            dup2(output, STDOUT_FILENO);
            dup2(output, STDERR_FILENO);
        }
        execvp(command[0], command);
        error = errno;
        _exit(write(report[1], &error, sizeof(error)) > 0);
    } else if (pid > 0) {
        close(report[1]);
        bool failed = read(report[0], &error, sizeof(error)) > 0;
        close(report[0]);
        if (!failed) {
            return pid;
        }
        waitpid(pid, NULL, 0);
        errno = error;
    }
    system_problem("cannot run %s", command[0]);
    return -1;
}

pid_t child_start(char** command, int output) {
    return start(command, output, SIGKILL);
}

pid_t child_start_kept(char** command, int output) {
    return start(command, output, 0);
}

bool become_restore(const char* directory, char** options) {
    char** command = NULL;
    size_t count = 0;
    *APPEND(command, count) = java_path();
    *APPEND(command, count) = format_text("-XX:CRaCRestoreFrom=%s", directory);
    *APPEND(command, count) = "-XX:-CRaCIgnoreRestoreIfUnavailable";
    while ((*APPEND(command, count) = *options++) != NULL) {
    }
    signal(SIGXFSZ, SIG_DFL);
    execv(command[0], command);
    return system_problem("cannot run %s", command[0]);
}

int shell_status(int wait_status) {
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

bool child_ended(pid_t pid, bool wait, int* status) {
    if (waitpid(pid, status, wait ? 0 : WNOHANG) != pid) {
        return false;
    }
    *status = shell_status(*status);
    return true;
}
