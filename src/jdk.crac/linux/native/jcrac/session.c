/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "children.h"
#include "clock.h"
#include "descendants.h"
#include "server_jvm.h"
#include "session.h"

#define QUOTED_BYTES       4096
#define REPORT_INTERVAL_MS 5000
/* Compilation has settled when it has taken less than this share of a processor, in so many intervals in a row. */
#define SETTLED_PERCENT    5
#define SETTLED_INTERVALS  2
#define INTERVAL_MS        1000

void session_say(const char* format, ...) {
    va_list args;
    va_start(args, format);
    vprintf(format, args);
    va_end(args);
    putchar('\n');
    fflush(stdout);
}

bool session_start(Session* session, char** command) {
    session->status = -1;
    session->began = now_millis();
    return (session->child = child_start_kept(command, session->log)) > 0;
}

static void pass_on(Session* session, FILE* out) {
    char bytes[QUOTED_BYTES];
    for (ssize_t count; (count = pread(session->log, bytes, sizeof(bytes), session->shown)) > 0; session->shown += count) {
        fwrite(bytes, 1, (size_t) count, out);
    }
    fflush(out);
}

bool session_runs(Session* session) {
    bool runs = descendants_reap(session->child, &session->status);
    if (session->request->verbose || session->request->tool) {
        pass_on(session, stdout);
    }
    return runs;
}

void session_show_output(Session* session) {
    off_t end = lseek(session->log, 0, SEEK_END);
    if (end - QUOTED_BYTES > session->shown) {
        char byte = 0;
        for (session->shown = end - QUOTED_BYTES; byte != '\n' && pread(session->log, &byte, 1, session->shown) == 1; ) {
            session->shown++;
        }
    }
    if (end > session->shown) {
        fprintf(stderr, "The application's last output:\n");
        pass_on(session, stderr);
    }
}

bool session_await_answers(Session* session) {
    const Request* request = session->request;
    int64_t reported = session->began, deadline = session->began + request->timeout_seconds * INT64_C(1000);
    for (const Probe* probe = request->probes; probe < request->probes + request->probe_count; ) {
        if (probe_answers(probe, (int) MAX((deadline - now_millis()) / 1000, 1))) {
            probe++;
        } else if (!session_runs(session)) {
            return problem("the application ended with status %d before %s answered", session->status, probe->url);
        } else if (now_millis() >= deadline) {
            return problem("after %d seconds, %s%s; --timeout gives more time", request->timeout_seconds, problem_text(),
                           server_jvm_describe_ports());
        } else if (now_millis() - reported >= REPORT_INTERVAL_MS) {
            reported = now_millis();
            session_say("  waiting: %s%s", problem_text(), server_jvm_describe_ports());
        } else {
            /* Often enough to time a restore, and rarely enough to leave a cold start alone. */
            usleep((useconds_t) MIN(1000 + (now_millis() - session->began) * 10, 20000));
        }
    }
    return true;
}

static bool run_warm_command(const Session* session) {
    char* script = format_text("exec </dev/null\n%s", session->request->warm);
    pid_t pid = child_start_kept((char*[]) { "/bin/sh", "-c", script, NULL }, session->log);
    int status = 0;
    if (pid < 0) {
        return false;
    }
    /* The keeper ends what is left of it. */
    int seconds = session->request->timeout_seconds;
    for (int64_t began = now_millis(); !child_ended(pid, false, &status); usleep(1000)) {
        if (now_millis() - began >= seconds * INT64_C(1000)) {
            return problem("the --warm command has not ended after %d seconds; --timeout gives more time", seconds);
        }
    }
    return status == 0 || problem("the --warm command ended with status %d", status);
}

bool session_exercise(const Session* session) {
    const Request* request = session->request;
    for (const Probe* probe = request->probes; probe < request->probes + request->probe_count; probe++) {
        if (!probe_answers(probe, request->timeout_seconds)) {
            return false;
        }
    }
    return request->warm == NULL || run_warm_command(session);
}

bool session_warm_up(Session* session, pid_t jvm) {
    CompilerClock clock = { 0 };
    server_jvm_compiled(jvm, &clock);
    int64_t began = now_millis(), measured = began, reported = began;
    int rounds = 0, calm = 0;
    while (calm < SETTLED_INTERVALS && now_millis() - began < session->request->warm_seconds * INT64_C(1000)) {
        if (!session_exercise(session)) {
            return problem("in round %d of the warm-up, %s", rounds + 1, problem_text());
        }
        rounds++;
        /* Bare connections warm little, and would use up the ports. */
        if (session->request->probes->request == NULL) {
            usleep(10000);
        }
        int64_t interval = now_millis() - measured;
        if (interval >= INTERVAL_MS) {
            int percent = (int) (100 * server_jvm_compiled(jvm, &clock) / interval);
            calm = percent < SETTLED_PERCENT ? calm + 1 : 0;
            measured += interval;
            session_runs(session);
            if (measured - reported >= REPORT_INTERVAL_MS) {
                reported = measured;
                session_say("  %d rounds; the compilers take %d%% of a processor", rounds, percent);
            }
        }
    }
    session_say("  %d rounds in %.1f s; %s", rounds, (double) (now_millis() - began) / 1000,
                calm == SETTLED_INTERVALS ? "compilation has settled" : "that is all that --warm-seconds allows");
    return true;
}
