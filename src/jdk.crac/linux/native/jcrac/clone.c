/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "attach.h"
#include "children.h"
#include "commands.h"
#include "crac_protocol.h"

static void wake_up(int signal) {
}

/*
 * Has the image written, answers with its directory or with a problem, and removes it once the
 * other end is closed: by the copy when it has all that it needs, or by whatever has ended the command.
 */
_Noreturn static void keep_image(pid_t jvm, const char* parent, int command) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    setsid();
    /* A reader of the copy's output must not wait for this process. */
    command = dup2(command, STDIN_FILENO);
    close_from(STDOUT_FILENO);
    char* directory = format_text("%s/jcrac-clone-XXXXXX", parent);
    bool made = mkdtemp(directory) != NULL || system_problem("cannot write to %s", parent);
    bool written = made && attach_execute(jvm, format_text("JDK.checkpoint resources=auto clone=\"%s\"", directory));
    dprintf(command, "%d%s%c", written, written ? directory : problem_text(), '\0');
    sigdelset(&all, CRAC_RELEASE_SIGNAL);
    signal(CRAC_RELEASE_SIGNAL, wake_up);
    ppoll(&(struct pollfd) { .fd = command, .events = POLLIN }, 1, NULL, &all);
    if (made) {
        remove_tree(directory);
    }
    _exit(0);
}

bool clone_jvm(Image* process, const Request* request) {
    const char* wanted = getenv("TMPDIR") != NULL && *getenv("TMPDIR") != '\0' ? getenv("TMPDIR") : "/tmp";
    const char* parent = realpath(wanted, NULL);
    int ends[2];
    if (parent == NULL) {
        return system_problem("cannot write to %s", wanted);
    } else if (strpbrk(parent, "\"\\\n") != NULL) {
        return problem("no JVM can be told a path with a quote, a backslash or a newline; choose another TMPDIR");
    }
    /* The copy reaps it. An orphan could become a child of the JVM, if that is a container's first process. */
    pid_t keeper = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 ? fork() : -1;
    if (keeper < 0) {
        return system_problem("cannot start a process");
    } else if (keeper == 0) {
        close(ends[0]);
        keep_image(request->pid, parent, ends[1]);
    }
    close(ends[1]);

    char* answer = NULL;
    if (getdelim(&answer, &(size_t) { 0 }, '\0', allocated(fdopen(ends[0], "r"))) <= 0 || *answer != '1') {
        problem("%s", answer != NULL && *answer == '0' ? answer + 1 : "the process that asks for the image has died");
    } else {
        setenv(CRAC_KEEPER_VARIABLE, format_text("%d", keeper), true);
        setenv(CRAC_RELEASE_VARIABLE, format_text("%d", ends[0]), true);
        become_restore(answer + 1, request->java_options);
    }
    close(ends[0]);
    waitpid(keeper, NULL, 0);
    return false;
}
