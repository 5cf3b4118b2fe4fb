/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "process/children.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/message.h"
#include "util/proc_files.h"
#include "util/strings_list.h"

char* java_path(void) {
    OWNED char* home = jdk_home();
    return format_text("%s/bin/java", home);
}

static bool is_choosy;
static fd_set present_sockets;

static bool is_socket(int fd) {
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISSOCK(status.st_mode);
}

void children_keep_only_present_sockets(void) {
    is_choosy = true;
    for (int fd = 0; fd < FD_SETSIZE; fd++) {
        if (is_socket(fd)) {
            FD_SET(fd, &present_sockets);
        }
    }
}

static void close_later_sockets(void) {
    for (int fd = STDERR_FILENO + 1; fd < FD_SETSIZE; fd++) {
        if (is_socket(fd) && !FD_ISSET(fd, &present_sockets)) {
            close(fd);
        }
    }
}

/* If it fails, the cause goes to the pipe. */
_Noreturn static void become_child(char** command, char** variables, int output, int signal_of_orphan, int report) {
    prctl(PR_SET_PDEATHSIG, signal_of_orphan);
    signal(SIGXFSZ, SIG_DFL);
    if (output >= 0) {
        dup2(output, STDOUT_FILENO);
        dup2(output, STDERR_FILENO);
    }
    if (is_choosy) {
        close_later_sockets();
    }
    execvpe(command[0], command, variables);
    int cause = errno;
    _exit(write(report, &cause, sizeof(cause)) > 0);
}

static pid_t start(char** command, char** variables, int output, int signal_of_orphan, Error* error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        fail_system(error, "cannot run %s", command[0]);
        return -1;
    }
    SCOPED_FD report = ends[0];
    pid_t pid = fork();
    if (pid == 0) {
        become_child(command, variables, output, signal_of_orphan, ends[1]);
    }
    int cause = errno;
    close(ends[1]);
    if (pid > 0 && read(report, &cause, sizeof(cause)) <= 0) {
        return pid;
    }
    if (pid > 0) {
        waitpid(pid, NULL, 0);
    }
    errno = cause;
    fail_system(error, "cannot run %s", command[0]);
    return -1;
}

pid_t child_start(char** command, int output, Error* error) {
    return start(command, environ, output, SIGKILL, error);
}

pid_t child_start_kept(char** command, int output, Error* error) {
    return start(command, environ, output, 0, error);
}

bool become(char** command, Error* error) {
    fflush(NULL);
    signal(SIGXFSZ, SIG_DFL);
    execv(command[0], command);
    return fail_system(error, "cannot run %s", command[0]);
}

/* For the engine of the next restore that this process starts. Returns its descriptor, or -1. */
static int leave_message(const Message* message, Error* error) {
    int fd = message_to_file(message);
    if (fd < 0) {
        fail_system(error, "cannot pass a message to the restore");
        return -1;
    }
    OWNED char* number = format_text("%d", fd);
    setenv(CRAC_CALLER_VARIABLE, number, true);
    return fd;
}

bool become_restore(const char* directory, char** options, const Message* message, Error* error) {
    SCOPED(Strings) command = { 0 };
    *APPEND(command.items, command.count) = java_path();
    strings_add(&command, "-XX:CRaCRestoreFrom=%s", directory);
    strings_add(&command, "-XX:-CRaCIgnoreRestoreIfUnavailable");
    strings_add_all(&command, options);
    if (message != NULL && leave_message(message, error) < 0) {
        return false;
    }
    return become(strings_to_vector(&command), error);
}

pid_t child_start_restore(char** command, char** variables, const Message* message, int output, bool is_kept,
                          Error* error) {
    SCOPED_FD fd = leave_message(message, error);
    if (fd < 0) {
        return -1;
    }
    SCOPED(Strings) all = { 0 };
    strings_add(&all, CRAC_CALLER_VARIABLE "=%d", fd);
    unsetenv(CRAC_CALLER_VARIABLE);
    strings_add_all(&all, variables ?: environ);
    return start(command, strings_to_vector(&all), output, is_kept ? 0 : SIGKILL, error);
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
