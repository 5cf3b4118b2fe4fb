/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "build/application.h"
#include "build/build_options.h"
#include "crac_engine_options.h"
#include "crac_protocol.h"
#include "process/attach.h"
#include "process/children.h"
#include "process/descendants.h"
#include "process/server_jvm.h"
#include "tool/tool_command.h"
#include "train/undo.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/message.h"
#include "util/proc_files.h"
#include "util/strings_list.h"

#define QUOTED_BYTES 4096
/* After its checkpoint the JVM ends by itself, without the shutdown hooks that a signal would start. */
#define EXIT_PATIENCE_MS 1000

Application application_for(const BuildOptions* options, const char* stage) {
    int log = memfd_create("jcrac-build", MFD_CLOEXEC);
    fcntl(log, F_SETFL, O_APPEND);
    return (Application){ .options = options, .stage = stage, .log = log, .status = -1 };
}

void say(const char* format, ...) {
    va_list args;
    va_start(args, format);
    vprintf(format, args);
    va_end(args);
    putchar('\n');
    fflush(stdout);
}

static void show_jdk(void) {
    OWNED char* home = jdk_home();
    OWNED char* path = format_text("%s/bin:%s", home, getenv("PATH") != NULL ? getenv("PATH") : "/usr/bin:/bin");
    setenv("JAVA_HOME", home, true);
    unsetenv("JRE_HOME");
    setenv("PATH", path, true);
}

/* A script finds this JDK, and its JVMs find the image's directory. */
bool application_start_command(Application* application, char** command, Error* error) {
    const BuildOptions* options = application->options;
    OWNED char* runs = format_text("%d", options->runs);
    OWNED char* builder = format_text("%d", getpid());
    if (options->tool) {
        tool_command_show_jdk(command[0]);
    } else {
        show_jdk();
    }
    setenv(CRAC_BUILD_VARIABLE, application->stage, true);
    if (options->tool) {
        setenv(CRAC_RUNS_VARIABLE, runs, true);
        setenv(CRAC_METHOD_VARIABLE, options->method ?: "", true);
    } else {
        setenv(CRAC_BUILDER_VARIABLE, builder, true);
    }
    say("Starting %s", options->command[0]);
    application->began = now_millis();
    application->child = child_start_kept(command, application->log, error);
    unsetenv(CRAC_BUILD_VARIABLE);
    unsetenv(CRAC_RUNS_VARIABLE);
    unsetenv(CRAC_METHOD_VARIABLE);
    unsetenv(CRAC_BUILDER_VARIABLE);
    return application->child > 0;
}

bool application_give_input(Application* application, bool is_open, Error* error) {
    int ends[2];
    if (application->open_input == 0 && pipe2(ends, O_CLOEXEC) == 0) {
        application->open_input = fcntl(ends[0], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    }
    SCOPED_FD empty = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (application->open_input <= 0 || dup2(is_open ? application->open_input : empty, STDIN_FILENO) < 0) {
        return fail_system(error, "cannot give the application an input");
    }
    return true;
}

static Strings variables_of(pid_t pid) {
    Strings variables = { 0 };
    SCOPED(Strings) all = { 0 };
    proc_environment(pid, &all);
    for (size_t i = 0; i < all.count; i++) {
        /* Under that one, java restores nothing. */
        if (!starts_with(all.items[i], CRAC_BUILD_VARIABLE "=")) {
            strings_add(&variables, "%s", all.items[i]);
        }
    }
    return variables;
}

bool application_find_jvm(Application* application, int port, Error* error) {
    application->jvm = server_jvm_find(port, error);
    if (application->jvm < 0) {
        return false;
    }
    application->variables = variables_of(application->jvm);
    OWNED char* path = format_text("/proc/%d/fd/%d", application->jvm, STDIN_FILENO);
    struct stat its, ours;
    application->has_other_input = stat(path, &its) == 0 && fstat(application->open_input, &ours) == 0
                                   && (its.st_dev != ours.st_dev || its.st_ino != ours.st_ino);
    return true;
}

bool application_end_copies(Application* application, Error* error) {
    descendants_end();
    application_runs(application);
    return undo_end(application->stage, error);
}

static Strings restore_command(const Application* application) {
    Strings command = { 0 };
    *APPEND(command.items, command.count) = java_path();
    strings_add(&command, "-XX:CRaCRestoreFrom=%s", application->stage);
    strings_add(&command, "-XX:-CRaCIgnoreRestoreIfUnavailable");
    strings_add(&command, "-XX:+CRaCExitOnRestoreFailure");
    return command;
}

static bool start_restore(Application* application, Strings* command, char** variables, const Message* message,
                          Error* error) {
    application->status = -1;
    application->began = now_millis();
    application->child =
        child_start_restore(strings_to_vector(command), variables, message, application->log, true, error);
    return application->child > 0;
}

/* Its image records the variables that it has, so they are the original's, with those that a script has set. */
bool application_start_successor(Application* application, Error* error) {
    SCOPED(Message) message = { 0 };
    message_add(&message, CRAC_KEY_BUILDING, "true");
    SCOPED(Strings) command = restore_command(application);
    bool is_started = start_restore(application, &command, strings_to_vector(&application->variables), &message, error);
    application->jvm = application->child;
    return is_started;
}

bool application_start_copy(Application* application, const char* moves, bool may_run, Error* error) {
    SCOPED(Message) message = { 0 };
    if (!undo_begin(application->stage, &message, error)) {
        return false;
    }
    SCOPED(Strings) command = restore_command(application);
    if (*moves != '\0') {
        strings_add(&command, CRAC_LISTEN_OPTION "%s", moves);
    }
    if (!may_run) {
        strings_add(&command, CRAC_ENGINE_OPTIONS "dry_run");
    }
    return start_restore(application, &command, NULL, &message, error);
}

static void pass_on(Application* application, FILE* out) {
    char bytes[QUOTED_BYTES];
    ssize_t count;
    while ((count = pread(application->log, bytes, sizeof(bytes), application->shown)) > 0) {
        fwrite(bytes, 1, (size_t) count, out);
        application->shown += count;
    }
    fflush(out);
}

bool application_runs(Application* application) {
    bool runs = descendants_reap(application->child, &application->status);
    if (application->options->verbose || application->options->tool) {
        pass_on(application, stdout);
    }
    return runs;
}

void application_show_output(Application* application) {
    off_t end = lseek(application->log, 0, SEEK_END);
    if (end - QUOTED_BYTES > application->shown) {
        application->shown = end - QUOTED_BYTES;
        char byte = 0;
        while (byte != '\n' && pread(application->log, &byte, 1, application->shown) == 1) {
            application->shown++;
        }
    }
    if (end > application->shown) {
        fprintf(stderr, "The application's last output:\n");
        pass_on(application, stderr);
    }
}

static void await_exit(Application* application) {
    int64_t deadline = now_millis() + EXIT_PATIENCE_MS;
    while (application_runs(application) && kill(application->jvm, 0) == 0 && now_millis() < deadline) {
        usleep(2000);
    }
}

bool application_take_checkpoint(Application* application, Error* error) {
    say("Taking the checkpoint");
    OWNED char* notes = attach_execute(application->jvm, "JDK.checkpoint", error);
    if (notes == NULL) {
        /* A refusal has rules to paste. The JVM's output only repeats it. */
        fprintf(stderr, "%s\n", error_text(error));
        application->shown = lseek(application->log, 0, SEEK_END);
        return fail(error, "the JVM took no checkpoint");
    }
    for (char *rest = notes, *line; *notes != '\0' && (line = strsep(&rest, "\n")) != NULL;) {
        say("  %s", line);
    }
    await_exit(application);
    return true;
}

bool application_repeat_checkpoint(Application* application, Error* error) {
    OWNED char* notes = attach_execute(application->jvm, "JDK.checkpoint", error);
    if (notes != NULL) {
        await_exit(application);
    }
    return notes != NULL;
}
