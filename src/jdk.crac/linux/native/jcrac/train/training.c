/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "crac_engine_options.h"
#include "crac_protocol.h"
#include "cracimage.h"
#include "image/image_layout.h"
#include "image/image_writer.h"
#include "image/manifest.h"
#include "image/recorder.h"
#include "image/revision.h"
#include "image/working_set.h"
#include "images/opening.h"
#include "process/children.h"
#include "train/training.h"
#include "train/undo.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/message.h"
#include "util/strings_list.h"

#define LOOK_INTERVAL_MS 2
/* For the JVM's shutdown hooks. */
#define EXIT_PATIENCE_MS 10000

static pid_t start_jvm(const Image* image, const char* stage, char** java_options, int output, int* ready,
                       Error* error) {
    SCOPED(Message) message = { 0 };
    if (!undo_begin(stage, &message, error)) {
        return -1;
    }
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0 || fcntl(ends[1], F_SETFD, 0) != 0) {
        fail_system(error, "cannot make a pipe");
        return -1;
    }
    SCOPED_FD copys_end = ends[1];
    *ready = ends[0];
    message_add(&message, CRAC_KEY_TRAINER, "%d", copys_end);
    SCOPED(Strings) command = { 0 };
    *APPEND(command.items, command.count) = java_path();
    strings_add_all(&command, java_options);
    strings_add(&command, "-XX:CRaCRestoreFrom=%s", image_directory(image));
    strings_add(&command, "-XX:-CRaCIgnoreRestoreIfUnavailable");
    strings_add(&command, CRAC_ENGINE_OPTIONS "direct_map");
    return child_start_restore(strings_to_vector(&command), NULL, &message, output, false, error);
}

static bool watch_restore(Recorder* recorder, int ready, Error* error) {
    while (poll(&(struct pollfd){ .fd = ready, .events = POLLIN }, 1, LOOK_INTERVAL_MS) == 0) {
        recorder_look(recorder, IGNORE_ERROR);
    }
    char byte;
    if (read(ready, &byte, 1) != 1) {
        return fail(error, "the JVM ended before its restore had finished");
    }
    return true;
}

static bool watch_exercise(Recorder* recorder, const Exercise* exercise, Error* error) {
    int status;
    if (!exercise->start(exercise->context, error)) {
        return false;
    }
    for (; !exercise->has_ended(exercise->context, &status); usleep(LOOK_INTERVAL_MS * 1000)) {
        recorder_look(recorder, IGNORE_ERROR);
    }
    if (status != 0) {
        return fail(error, "%s ended with status %d, so the image stays as it was", exercise->name, status);
    }
    /* A JVM that has done its job and ended has been seen for as long as it ran. */
    if (!recorder_look(recorder, error) && recorder->count == 0) {
        return false;
    }
    if (recorder->count <= 0) {
        return fail(error, "the JVM ended too soon to be seen");
    }
    return true;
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

static bool record(Recorder* recorder, const Image* image, const char* stage, char** java_options,
                   const Exercise* exercise, Error* error) {
    SCOPED_FD ready = -1;
    pid_t command = start_jvm(image, stage, java_options, exercise->output, &ready, error);
    if (command < 0) {
        return false;
    }
    recorder->pid = recorder->manifest->keep_pids ? (pid_t) recorder->manifest->pid : command;
    /* A restore that fails says why, and ends by itself. */
    bool is_seen = watch_restore(recorder, ready, error);
    if (is_seen) {
        is_seen = watch_exercise(recorder, exercise, error);
        kill(command, SIGTERM);
    }
    await_jvm(command);
    return is_seen;
}

bool training_run(Image* image, const char* stage, char** java_options, const Exercise* exercise, uint64_t* working_set,
                  Error* error) {
    const Manifest* manifest = image_manifest(image);
    if (guarded_file(manifest) != NULL) {
        return fail(error,
                    "a training copy could change %s, and then no other copy would be restored; "
                    "the image stays untrained",
                    guarded_file(manifest));
    }
    Recorder recorder = { .manifest = manifest };
    bool is_recorded = record(&recorder, image, stage, java_options, exercise, error);
    /* The training has cached the image in single pages, which are slow to map. */
    SCOPED_FD memory = openat(image_generation(image), manifest->memory, O_RDONLY | O_CLOEXEC);
    evict(memory);
    if (!undo_end(stage, error) || !is_recorded || !undo_check_image(image, error)) {
        return false;
    }
    SCOPED(WorkingSet) set = recorder_finish(&recorder);
    *working_set = working_set_bytes(&set);
    return revision_train(image, &set, error);
}
