/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "children.h"
#include "clock.h"
#include "crac_protocol.h"
#include "descendants.h"
#include "revision.h"
#include "server_jvm.h"
#include "session.h"
#include "undo.h"

/* What the class Tool stores. */
#define COLD_RUN_METRIC "cold-run-ms"

static int open_log(void) {
    int log = memfd_create("jcrac-build", MFD_CLOEXEC);
    fcntl(log, F_SETFL, O_APPEND);
    return log;
}

/* A script finds this JDK, and its JVMs find the image's directory. */
static bool start_command(Session* session) {
    const Request* request = session->request;
    setenv("JAVA_HOME", jdk_home(), true);
    unsetenv("JRE_HOME");
    setenv("PATH", format_text("%s/bin:%s", jdk_home(), getenv("PATH") ?: "/usr/bin:/bin"), true);
    setenv(CRAC_BUILD_VARIABLE, session->staged.directory, true);
    if (request->tool) {
        setenv(CRAC_RUNS_VARIABLE, format_text("%d", request->runs), true);
    }
    session_say("Starting %s", request->command[0]);
    bool started = session_start(session, request->command);
    unsetenv(CRAC_BUILD_VARIABLE);
    unsetenv(CRAC_RUNS_VARIABLE);
    return started;
}

static bool has_image(const Session* session) {
    return access(format_text("%s/" MANIFEST_NAME, session->staged.directory), F_OK) == 0;
}

static char* jcmd_path(void) {
    return format_text("%s/bin/jcmd", jdk_home());
}

static bool take_checkpoint(Session* session, pid_t jvm) {
    session_say("Taking the checkpoint");
    int answer = open_log(), status = 0;
    pid_t jcmd = child_start((char*[]) { jcmd_path(), format_text("%d", jvm), "JDK.checkpoint", NULL }, answer);
    if (jcmd < 0 || !child_ended(jcmd, true, &status)) {
        return false;
    }
    FILE* lines = fdopen(answer, "r");
    rewind(lines);
    char* line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, lines) > 0; ) {
        if (strcmp(line, format_text("%d:\n", jvm)) != 0 && (status != 0 || strstr(line, session->staged.directory) == NULL)) {
            /* A refusal has rules to paste. */
            fprintf(status == 0 ? stdout : stderr, "%s%s", status == 0 ? "  " : "", line);
        }
    }
    fclose(lines);
    if (status != 0) {
        session->shown = lseek(session->log, 0, SEEK_END);
        return problem("the JVM took no checkpoint");
    }
    /* It ends by itself, without the shutdown hooks that a signal would start. */
    for (int64_t deadline = now_millis() + 1000; session_runs(session) && kill(jvm, 0) == 0 && now_millis() < deadline; ) {
        usleep(2000);
    }
    return true;
}

static bool save_server(Session* session, int64_t* cold_millis) {
    const Request* request = session->request;
    if (access(jcmd_path(), F_OK) != 0) {
        return problem("this runtime has no jcmd; link it with the module jdk.jcmd");
    }
    for (const Probe* probe = request->probes; probe < request->probes + request->probe_count; probe++) {
        if (probe_connects(probe)) {
            return problem("something listens at %s already; end it first", probe->url);
        }
    }
    /* Some servers stop at the end of their input. */
    int input[2];
    if (pipe2(input, O_CLOEXEC) != 0 || dup2(input[0], STDIN_FILENO) < 0) {
        return system_problem("cannot make a pipe");
    } else if (!start_command(session)) {
        return false;
    }
    bool answered = session_await_answers(session);
    *cold_millis = now_millis() - session->began;
    if (!answered) {
        /* The application may have taken the checkpoint by itself. */
        return has_image(session);
    }
    session_say("Warming up");
    pid_t jvm = server_jvm_find(request->probes->port);
    return jvm > 0 && session_warm_up(session, jvm) && take_checkpoint(session, jvm);
}

static bool save_tool(Session* session) {
    if (!start_command(session)) {
        return false;
    }
    int seconds = session->request->timeout_seconds;
    while (session_runs(session) && session->status < 0) {
        if (now_millis() - session->began >= seconds * INT64_C(1000)) {
            return problem("the tool has not ended after %d seconds; --timeout gives more time", seconds);
        }
        usleep(2000);
    }
    return has_image(session)
        || problem("the command ended with status %d and no checkpoint; it must run a main class on this JDK, which "
                   "returns or calls System.exit", session->status);
}

static pid_t start_exercise(const void* context) {
    pid_t pid = fork();
    if (pid == 0) {
        Session session = *(const Session*) context;
        /* A framework may go on starting after its callback has returned. */
        bool ok = session_exercise(&session);
        for (int64_t deadline = now_millis() + 10000; !ok && now_millis() < deadline; ok = session_exercise(&session)) {
            usleep(10000);
        }
        if (!ok) {
            fprintf(stderr, "jcrac: %s\n", problem_text());
        }
        _exit(!ok);
    }
    return pid > 0 || system_problem("cannot start a process") ? pid : -1;
}

static bool train_server(Session* session) {
    uint64_t bytes;
    session_say("Training");
    char* options[] = { "-XX:+CRaCExitOnRestoreFailure", NULL };
    Exercise exercise = { "the training", start_exercise, session, session->log };
    return train_quietly(&session->staged, session->staged.directory, options, &exercise, &bytes) && open_image(&session->staged);
}

/* A copy that may not run is restored, and ends before its threads go on. */
static bool prove(Session* session, bool may_run, int64_t* millis) {
    session_say("Restoring it");
    char* command[] = { java_path(), format_text("-XX:CRaCRestoreFrom=%s", session->staged.directory),
                        "-XX:-CRaCIgnoreRestoreIfUnavailable", "-XX:+CRaCExitOnRestoreFailure",
                        may_run ? NULL : "-XX:CRaCEngineOptions=dry_run", NULL };
    if (!undo_begin(session->staged.directory)) {
        return false;
    } else if (!session_start(session, command) || (may_run && !session_await_answers(session))) {
        return problem("in a copy, %s", problem_text());
    } else if (!may_run && (!child_ended(session->child, true, &session->status) || session->status != 0)) {
        return problem("the image cannot be restored");
    }
    *millis = now_millis() - session->began;
    descendants_end();
    if (!undo_end(session->staged.directory)) {
        return false;
    }
    return host_verify(session->staged.generation, &session->staged.manifest, false)
        || problem("the application has changed what its own image needs: %s", problem_text());
}

static bool run_steps(Session* session) {
    const Request* request = session->request;
    int64_t cold = 0, restored = 0;
    uint64_t allocated;
    if (!(request->tool ? save_tool(session) : save_server(session, &cold))) {
        return false;
    }
    descendants_end();
    if (!open_image(&session->staged)) {
        return false;
    }
    const Manifest* manifest = &session->staged.manifest;
    const char* data = guarded_file(manifest);
    bool may_run = !request->tool && data == NULL;
    if (request->tool) {
        cold = atoll(manifest_find_label(manifest->metrics, manifest->metric_count, COLD_RUN_METRIC) ?: "0");
    } else if (data != NULL) {
        session_say("Not training: a copy could change %s, and then no other would be restored", data);
    } else if (!train_server(session)) {
        return false;
    }
    if (request->pack) {
        session_say("Packing");
    }
    if ((request->pack && !(pack_quietly(&session->staged, request, &allocated) && open_image(&session->staged)))
            || !prove(session, may_run, &restored) || !revision_publish_in(&session->staged, session->directory, &allocated)) {
        return false;
    }
    if (manifest->variable_count > 0) {
        session_say("The image holds the values of these variables: %s", variables_in(manifest, false));
    }
    if (*variables_in(manifest, true) != '\0') {
        session_say("Of those, %s may be secret: export and push will refuse the image unless it is sealed",
                    variables_in(manifest, true));
    }
    session_say("Built %s: %.1f MiB. Cold start: %" PRId64 " ms. Restore: %" PRId64 " ms%s.", session->directory, in_mib(allocated),
                cold, restored, may_run ? "" : ", until its threads would run");
    return true;
}

static int work(const void* context) {
    Session session = *(const Session*) context;
    session.log = open_log();
    if (run_steps(&session)) {
        return 0;
    }
    fflush(stdout);
    session_show_output(&session);
    fprintf(stderr, "jcrac: %s: %s\n", session.directory, problem_text());
    return 1;
}

static bool made_directory;

static void clean_up(const void* context) {
    const Session* session = context;
    undo_leave(session->staged.directory);
    if (made_directory) {
        rmdir(session->directory);
    }
}

/* An earlier image stays in place until the new one has been restored. */
bool build(Image* place, const Request* request) {
    made_directory = access(place->directory, F_OK) != 0;
    if (!image_make_directory(place->directory)) {
        return false;
    }
    const char* stage = stage_make(place->directory);
    if (stage == NULL) {
        return false;
    }
    exit(descendants_keep(work, clean_up, &(Session) { .request = request, .directory = place->directory, .staged.directory = stage }));
}
