/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "children.h"
#include "crac_protocol.h"
#include "cracimage.h"
#include "descendants.h"
#include "recorder.h"
#include "revision.h"
#include "undo.h"

#define LOOK_INTERVAL_MS 2

/* For the JVM's shutdown hooks. */
#define EXIT_PATIENCE_MS 10000

static pid_t start_jvm(const Image* image, char** java_options, int output, int* ready) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0 || fcntl(ends[1], F_SETFD, 0) != 0) {
        system_problem("cannot make a pipe");
        return -1;
    }
    char** command = NULL;
    size_t count = 0;
    *APPEND(command, count) = java_path();
    for (char** option = java_options; *option != NULL; option++) {
        *APPEND(command, count) = *option;
    }
    *APPEND(command, count) = format_text("-XX:CRaCRestoreFrom=%s", image->directory);
    *APPEND(command, count) = "-XX:-CRaCIgnoreRestoreIfUnavailable";
    *APPEND(command, count) = "-XX:CRaCEngineOptions=direct_map";
    *APPEND(command, count) = NULL;

    setenv(CRAC_TRAINER_VARIABLE, format_text("%d", ends[1]), true);
    pid_t pid = child_start(command, output);
    unsetenv(CRAC_TRAINER_VARIABLE);
    close(ends[1]);
    *ready = ends[0];
    return pid;
}

static bool watch_restore(Recorder* recorder, int ready) {
    while (poll(&(struct pollfd) { .fd = ready, .events = POLLIN }, 1, LOOK_INTERVAL_MS) == 0) {
        recorder_look(recorder);
    }
    char byte;
    return read(ready, &byte, 1) == 1 || problem("the JVM ended before its restore had finished");
}

static bool watch_exercise(Recorder* recorder, const Exercise* exercise) {
    int status;
    pid_t pid = exercise->start(exercise->context);
    if (pid < 0) {
        return false;
    }
    for (; !child_ended(pid, false, &status); usleep(LOOK_INTERVAL_MS * 1000)) {
        recorder_look(recorder);
    }
    if (status != 0) {
        return problem("%s ended with status %d, so the image stays as it was", exercise->name, status);
    }
    /* A JVM that has done its job and ended has been seen for as long as it ran. */
    return (recorder_look(recorder) || recorder->count > 0)
        && (recorder->count > 0 || problem("the JVM ended too soon to be seen"));
}

static void await_jvm(pid_t pid) {
    int status;
    for (int waited = 0; !child_ended(pid, false, &status); waited += LOOK_INTERVAL_MS) {
        usleep(LOOK_INTERVAL_MS * 1000);
        if (waited >= EXIT_PATIENCE_MS) {
            kill(pid, SIGKILL);
        }
    }
}

static bool is_working_set(const char* part) {
    return strcmp(part, WORKING_SET_NAME) == 0;
}

static bool write_working_set(const Image* image, const ImageWriter* writer, const void* context) {
    const WorkingSet* set = context;
    int fd = image_create_part(writer, WORKING_SET_NAME);
    if (fd < 0) {
        return false;
    }
    bool ok = write_at(fd, set->runs, set->count * sizeof(PageRun), 0) || system_problem("cannot write " WORKING_SET_NAME);
    close(fd);
    return ok;
}

const char* guarded_file(const Manifest* manifest) {
    for (const Guard* guard = manifest->guards; guard < manifest->guards + manifest->guard_count; guard++) {
        if (guard_is_strict(guard->mode)) {
            return guard->path;
        }
    }
    return NULL;
}

bool train_quietly(Image* image, const char* stage, char** java_options, const Exercise* exercise, uint64_t* working_set) {
    if (guarded_file(&image->manifest) != NULL) {
        return problem("a training copy could change %s, and then no other copy would be restored; "
                       "the image stays untrained", guarded_file(&image->manifest));
    }
    if (!undo_begin(stage)) {
        return false;
    }
    int ready;
    pid_t command = start_jvm(image, java_options, exercise->output, &ready);
    unsetenv(CRAC_UNDO_VARIABLE);
    if (command < 0) {
        return false;
    }
    Recorder recorder = { .pid = image->manifest.keep_pids ? (pid_t) image->manifest.pid : command,
                          .manifest = &image->manifest };
    /* A restore that fails says why, and ends by itself. */
    bool ok = watch_restore(&recorder, ready);
    if (ok) {
        ok = watch_exercise(&recorder, exercise);
        /* The shutdown hooks of a JVM before version 4 would remove files, and keep none for undo_end. */
        kill(command, image->manifest.version >= 4 ? SIGTERM : SIGKILL);
    }
    await_jvm(command);
    char* cause = format_text("%s", problem_text());
    ok = undo_end(stage) && (ok || problem("%s", cause));
    ok = ok && (host_verify(image->generation, &image->manifest, false)
                || problem("the application has changed what its own image needs: %s", problem_text()));
    /* The training has cached the image in single pages, which are slow to map. */
    int memory = openat(image->generation, image->manifest.memory, O_RDONLY | O_CLOEXEC);
    evict(memory);
    close(memory);

    uint64_t allocated;
    WorkingSet set = recorder_finish(&recorder);
    *working_set = working_set_bytes(&set);
    return ok && revision_publish(image, &(Revision) { .replaces = is_working_set, .write = write_working_set, .context = &set }, &allocated);
}

static pid_t start_command(const void* request) {
    return child_start(((const Request*) request)->command, -1);
}

typedef struct {
    Image* image;
    const Request* request;
    const char* stage;
} Training;

static int work(const void* context) {
    const Training* training = context;
    const Request* request = training->request;
    Exercise exercise = { request->command[0], start_command, request, -1 };
    uint64_t bytes;
    if (!open_image(training->image) || !train_quietly(training->image, training->stage, request->java_options, &exercise, &bytes)) {
        fprintf(stderr, "jcrac: %s: %s\n", training->image->directory, problem_text());
        return 1;
    }
    printf("Trained %s: a working set of %.1f MiB\n", training->image->directory, in_mib(bytes));
    return 0;
}

static void clean_up(const void* context) {
    undo_leave(((const Training*) context)->stage);
}

bool train(Image* image, const Request* request) {
    const char* stage = stage_make(image->directory);
    if (stage == NULL) {
        return false;
    }
    /* The processes that only wait would keep the untrained generation from being removed. */
    close(image->generation);
    exit(descendants_keep(work, clean_up, &(Training) { image, request, stage }));
}
