/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "command_line.h"
#include "commands.h"
#include "crac_protocol.h"
#include "process/attach.h"
#include "process/children.h"
#include "process/server_jvm.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/file_systems.h"
#include "util/message.h"
#include "util/proc_files.h"
#include "util/strings_list.h"

static void wake_up(int signal) {
}

/*
 * Has the image written, answers with its directory or with an error, and removes it once the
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
    SCOPED(Error) error = { 0 };
    bool made = mkdtemp(directory) != NULL;
    bool written = false;
    if (made) {
        written =
            attach_execute(jvm, format_text("JDK.checkpoint resources=auto clone=\"%s\"", directory), &error) != NULL;
    } else {
        fail_system(&error, "cannot write to %s", parent);
    }
    dprintf(command, "%d%s%c", written, written ? directory : error_text(&error), '\0');
    sigdelset(&all, CRAC_END_SIGNAL);
    signal(CRAC_END_SIGNAL, wake_up);
    ppoll(&(struct pollfd){ .fd = command, .events = POLLIN }, 1, NULL, &all);
    if (made) {
        remove_tree(directory);
    }
    _exit(0);
}

static bool check_process(pid_t jvm, Error* error) {
    struct stat status;
    OWNED char* process = format_text("/proc/%d", jvm);
    OWNED char* its_tmp = format_text("/proc/%d/root/tmp", jvm);
    if (stat(process, &status) != 0) {
        return fail(error, "there is no such process");
    }
    if (status.st_uid != geteuid()) {
        return fail(error, "it belongs to user %u; run this command as that user", status.st_uid);
    }
    if (!is_same_file("/tmp", its_tmp)) {
        return fail(error, "it has another /tmp; run this command in its container");
    }
    if (!server_jvm_is_ours(jvm)) {
        return fail(error, "it is no JVM of Thaw JDK");
    }
    return true;
}

/* Its image would belong to that JDK. A runtime from jlink may lack the program. */
static bool leave_to_its_jdk(const Invocation* invocation, pid_t jvm, Error* error) {
    OWNED char* its_home = server_jvm_home(jvm);
    OWNED char* our_home = jdk_home();
    SCOPED(Strings) words = { 0 };
    strings_add(&words, "%s/bin/jcrac", its_home != NULL ? its_home : our_home);
    if (its_home == NULL || is_same_file(its_home, our_home) || access(words.items[0], X_OK) != 0) {
        return true;
    }
    strings_add_all(&words, invocation->typed + 1);
    return become(strings_to_vector(&words), error);
}

static bool restore_kept_image(pid_t keeper, int socket, char** java_options, Error* error) {
    SCOPED(FILE)* in = allocated(fdopen(socket, "r"));
    OWNED char* answer = NULL;
    if (getdelim(&answer, &(size_t){ 0 }, '\0', in) <= 0) {
        return fail(error, "the process that asks for the image has died");
    }
    if (*answer != '1') {
        return fail(error, "%s", answer + 1);
    }
    SCOPED(Message) message = { 0 };
    message_add(&message, CRAC_KEY_HELPER, "%d", keeper);
    message_add(&message, CRAC_KEY_CLOSE, "%d", socket);
    message_add(&message, CRAC_KEY_CONTINUES, "true");
    return become_restore(answer + 1, java_options, &message, error);
}

static bool become_clone(pid_t jvm, char** java_options, Error* error) {
    const char* wanted = getenv("TMPDIR") != NULL && *getenv("TMPDIR") != '\0' ? getenv("TMPDIR") : "/tmp";
    OWNED char* parent = realpath(wanted, NULL);
    if (parent == NULL) {
        return fail_system(error, "cannot write to %s", wanted);
    }
    if (strpbrk(parent, "\"\\\n") != NULL) {
        return fail(error, "no JVM can be told a path with a quote, a backslash or a newline; choose another TMPDIR");
    }
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) {
        return fail_system(error, "cannot start a process");
    }
    /* The copy reaps it. An orphan could become a child of the JVM, if that is a container's first process. */
    pid_t keeper = fork();
    if (keeper < 0) {
        return fail_system(error, "cannot start a process");
    }
    if (keeper == 0) {
        close(ends[0]);
        keep_image(jvm, parent, ends[1]);
    }
    close(ends[1]);
    restore_kept_image(keeper, ends[0], java_options, error);
    waitpid(keeper, NULL, 0);
    return false;
}

static bool clone_jvm(Invocation* invocation, Error* error) {
    const char* operand;
    if (!take_leading_options(invocation, NULL, error) || !take_operand(invocation, "a pid", &operand, error)) {
        return false;
    }
    pid_t jvm;
    const Option pid = NUMBER_OPTION("", &jvm, 1, INT_MAX);
    if (!parse_number(&pid, operand, IGNORE_ERROR)) {
        return fail_as(error, ERROR_USAGE, "'%s' is not a pid", operand);
    }
    if (!check_process(jvm, error)) {
        return false;
    }
    if (!leave_to_its_jdk(invocation, jvm, error)) {
        return false;
    }
    return become_clone(jvm, invocation->words, error);
}

const Command CLONE_COMMAND = {
    .name = "clone",
    .run = clone_jvm,
    .help = "  clone PID [JAVA-OPTIONS]\n"
            "      Become a copy of a running JVM, which goes on.\n",
};
