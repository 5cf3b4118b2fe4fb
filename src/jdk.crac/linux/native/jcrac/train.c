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
#include "recorder.h"
#include "revision.h"

#define LOOK_INTERVAL_MS 2

/* For the JVM's shutdown hooks. */
#define EXIT_PATIENCE_MS 10000

static pid_t start_jvm(const Image* image, const Request* request, int* ready) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0 || fcntl(ends[1], F_SETFD, 0) != 0) {
        system_problem("cannot make a pipe");
        return -1;
    }
    char** command = NULL;
    size_t count = 0;
    *APPEND(command, count) = java_path();
    for (char** option = request->java_options; *option != NULL; option++) {
        *APPEND(command, count) = *option;
    }
    *APPEND(command, count) = format_text("-XX:CRaCRestoreFrom=%s", image->directory);
    *APPEND(command, count) = "-XX:-CRaCIgnoreRestoreIfUnavailable";
    *APPEND(command, count) = "-XX:CRaCEngineOptions=direct_map";
    *APPEND(command, count) = NULL;

    setenv(CRAC_TRAINER_VARIABLE, format_text("%d", ends[1]), true);
    pid_t pid = child_start(command, -1);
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

static bool watch_command(Recorder* recorder, char** command) {
    int status;
    pid_t pid = child_start(command, -1);
    if (pid < 0) {
        return false;
    }
    for (; !child_ended(pid, false, &status); usleep(LOOK_INTERVAL_MS * 1000)) {
        recorder_look(recorder);
    }
    if (status != 0) {
        return problem("%s ended with status %d, so the image stays as it was", command[0], status);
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

static bool has_no_guarded_data(const Manifest* manifest) {
    for (const Guard* guard = manifest->guards; guard < manifest->guards + manifest->guard_count; guard++) {
        if (guard_is_strict(guard->mode)) {
            return problem("a training copy could change %s, and then no other copy would be restored; "
                           "the image stays untrained", guard->path);
        }
    }
    return true;
}

bool train(Image* image, const Request* request) {
    if (!has_no_guarded_data(&image->manifest)) {
        return false;
    }
    if (access(image->directory, W_OK) != 0) {
        return system_problem("cannot write to the directory");
    }
    int ready;
    pid_t command = start_jvm(image, request, &ready);
    if (command < 0) {
        return false;
    }
    Recorder recorder = { .pid = image->manifest.keep_pids ? (pid_t) image->manifest.pid : command,
                          .manifest = &image->manifest };
    /* A restore that fails says why, and ends by itself. */
    bool ok = watch_restore(&recorder, ready);
    if (ok) {
        ok = watch_command(&recorder, request->command);
        /* The shutdown hooks of a JVM in version 1 would remove the temporary files that its image needs. */
        kill(command, image->manifest.version > 1 ? SIGTERM : SIGKILL);
    }
    await_jvm(command);
    ok = ok && (host_verify(image->generation, &image->manifest, false)
                || problem("the application has changed what its own image needs: %s", problem_text()));
    /* The training has cached the image in single pages, which are slow to map. */
    int memory = openat(image->generation, image->manifest.memory, O_RDONLY | O_CLOEXEC);
    evict(memory);
    close(memory);

    uint64_t allocated;
    WorkingSet set = recorder_finish(&recorder);
    if (!ok || !revision_publish(image, &(Revision) { is_working_set, write_working_set, &set }, &allocated)) {
        return false;
    }
    printf("Trained %s: a working set of %.1f MiB\n", image->directory, in_mib(working_set_bytes(&set)));
    return true;
}
