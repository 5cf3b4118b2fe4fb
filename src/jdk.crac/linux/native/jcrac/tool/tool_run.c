/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "image/recorder.h"
#include "process/children.h"
#include "process/descendants.h"
#include "tool/outcome.h"
#include "tool/sample.h"
#include "tool/tool_run.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/message.h"
#include "util/proc_files.h"

#define LOOK_INTERVAL_MS   2
#define FILE_CLOCK_TICK_MS 20
/* A tool that prompts gets the end of its input so often. */
#define TYPING_INTERVAL_MS 100
#define END_OF_INPUT       "\004"
#define CANNOT_RUN         127

typedef struct {
    int output, errors;
    int terminal; /* the master's side, or -1 */
} Streams;

static void Streams_cleanup(Streams* streams) {
    descriptor_cleanup(&streams->output);
    descriptor_cleanup(&streams->errors);
    descriptor_cleanup(&streams->terminal);
}

static bool open_streams(Streams* streams, bool on_terminal, Error* error) {
    streams->output = memfd_create("output", MFD_CLOEXEC);
    streams->errors = memfd_create("errors", MFD_CLOEXEC);
    if (streams->output < 0 || streams->errors < 0) {
        return fail_system(error, "cannot keep the tool's output");
    }
    if (on_terminal) {
        streams->terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
        if (streams->terminal < 0 || unlockpt(streams->terminal) != 0
            || ioctl(streams->terminal, TIOCSWINSZ, &(struct winsize){ .ws_row = 24, .ws_col = 80 }) != 0) {
            return fail_system(error, "cannot open a terminal");
        }
    }
    return true;
}

_Noreturn static void become_tool(const ToolRun* run, const Streams* streams) {
    int terminal = -1;
    if (run->on_terminal) {
        setsid();
        terminal = open(ptsname(streams->terminal), O_RDWR | O_CLOEXEC);
        setenv("TERM", "xterm", false);
    }
    OWNED char* input = run->input >= 0 ? descriptor_path(run->input) : copy_text("/dev/null");
    dup2(terminal >= 0 && run->input < 0 ? terminal : open(input, O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(terminal >= 0 ? terminal : streams->output, STDOUT_FILENO);
    dup2(terminal >= 0 ? terminal : streams->errors, STDERR_FILENO);
    unsetenv(CRAC_TOOLS_VARIABLE);
    if (run->image != NULL) {
        setenv(CRAC_TOOL_IMAGE_VARIABLE, run->image, true);
        setenv(CRAC_TOOL_PROOF_VARIABLE, run->report_path, true);
    }
    if (getenv("PWD") != NULL) {
        setenv("PWD", run->directory, true);
    }
    SCOPED(Error) error = { 0 };
    if (chdir(run->directory) == 0) {
        become(run->command, &error);
    }
    fprintf(stderr, "%s\n", error_text(&error));
    _exit(CANNOT_RUN);
}

static void drain_terminal(const Streams* streams) {
    char bytes[BUFSIZ];
    ssize_t count;
    while (streams->terminal >= 0 && (count = read(streams->terminal, bytes, sizeof(bytes))) > 0
           && write(streams->output, bytes, (size_t) count) == count) {
    }
}

static void read_report(ToolRun* run) {
    Message_cleanup(&run->report);
    run->report = (Message){ 0 };
    SCOPED(FILE)* in = fopen(run->report_path, "re");
    OWNED char* field = NULL;
    size_t capacity = 0;
    while (in != NULL && getdelim(&field, &capacity, '\0', in) > 0) {
        strings_add(&run->report.fields, "%s", field);
    }
}

static void record(ToolRun* run) {
    read_report(run);
    run->recorder->pid = (pid_t) message_number(&run->report, CRAC_KEY_PID);
    if (run->recorder->pid > 0 && message_number(&run->report, CRAC_KEY_LEADING_ARGS) < 0) {
        recorder_look(run->recorder, IGNORE_ERROR);
    }
}

static bool watch(ToolRun* run, pid_t pid, const Streams* streams, Error* error) {
    int64_t began = now_millis(), typed = began;
    while (!child_ended(pid, false, &run->outcome.status)) {
        if (now_millis() - began >= run->timeout_seconds * INT64_C(1000)) {
            return fail(error, "a %s run%s has not ended after %d seconds; --timeout gives more time",
                        run->image != NULL ? "restored" : "normal", run->on_terminal ? " on a terminal" : "",
                        run->timeout_seconds);
        }
        if (run->recorder != NULL) {
            record(run);
        }
        if (run->on_terminal && now_millis() - typed >= TYPING_INTERVAL_MS
            && write(streams->terminal, END_OF_INPUT, 1) == 1) {
            typed = now_millis();
        }
        drain_terminal(streams);
        usleep(LOOK_INTERVAL_MS * 1000);
    }
    run->millis = now_millis() - began;
    drain_terminal(streams);
    return true;
}

bool tool_run(ToolRun* run, Error* error) {
    SCOPED(Streams) streams = { -1, -1, -1 };
    if (!open_streams(&streams, run->on_terminal, error)) {
        return false;
    }
    SCOPED_FD report = run->image != NULL ? open(run->report_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600) : -1;
    /* The times of files are coarse. */
    usleep(run->notes_writes ? FILE_CLOCK_TICK_MS * 1000 : 0);
    struct timespec began;
    clock_gettime(CLOCK_REALTIME_COARSE, &began);
    fflush(NULL);
    pid_t pid = fork();
    if (pid < 0) {
        return fail_system(error, "cannot run %s", run->command[0]);
    }
    if (pid == 0) {
        become_tool(run, &streams);
    }
    bool has_ended = watch(run, pid, &streams, error);
    descendants_end();
    if (report >= 0) {
        read_report(run);
    }
    run->outcome.output = outcome_read_lines(streams.output);
    run->outcome.errors = outcome_read_lines(streams.errors);
    run->outcome.files = sample_describe(run->directory, run->left_out, run->notes_writes ? &began : NULL);
    return has_ended;
}

void ToolRun_cleanup(ToolRun* run) {
    Outcome_cleanup(&run->outcome);
    Message_cleanup(&run->report);
}
