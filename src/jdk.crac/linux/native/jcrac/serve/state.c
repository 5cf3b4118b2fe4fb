/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "state.h"

#define LOCK_NAME    "crac-serve.lock"
#define ORIGIN_LABEL "jcrac-serve-origin"

/* Training, packing and copying an image change none of this. */
static char* identity_of(const Manifest* manifest) {
    const FileRecord* layout = manifest_find_part(manifest, format_text("pagemap-%" PRIu64 ".img", manifest->pid));
    return format_text("%" PRIu64 "-%016" PRIx64, manifest->created, layout != NULL ? layout->checksum : 0);
}

static bool adopt_state(State* state, const char* identity, const Request* request) {
    Image saved = { .directory = state->path };
    if (access(format_text("%s/" MANIFEST_NAME, state->path), F_OK) != 0 && errno == ENOENT) {
        return true;
    } else if (!open_image(&saved) || !unlock_image(&saved, request)) {
        return false;
    }
    close(saved.generation);
    state->generation = saved.manifest.generation;
    return strcmp(manifest_find_label(saved.manifest.labels, saved.manifest.label_count, ORIGIN_LABEL) ?: "", identity) == 0
        || problem("it holds an image that is not a state of this one; name another directory, or remove it");
}

/* A checkpoint locks the directory itself. */
static bool lock(const char* path) {
    int fd = open(format_text("%s/" LOCK_NAME, path), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    return (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
        || (errno == EWOULDBLOCK ? problem("another jcrac serve uses it") : system_problem("cannot write to it"));
}

bool state_open(State* state, const char* path, const Image* image, const Request* request) {
    char* identity = identity_of(&image->manifest);
    state->origin = format_text(ORIGIN_LABEL "=%s", identity);
    /* The first look leaves no lock in a directory that is refused. */
    return (image_make_directory(path) && ((state->path = realpath(path, NULL)) != NULL || system_problem("cannot open it"))
            && adopt_state(state, identity, request) && lock(path) && adopt_state(state, identity, request))
        || problem("cannot hibernate in %s: %s", path, problem_text());
}

bool state_has_advanced(State* state) {
    Manifest now = { 0 };
    int generation = image_open(state->path, &now);
    bool advanced = generation >= 0 && (state->generation == NULL || strcmp(state->generation, now.generation) != 0);
    if (advanced) {
        free(state->generation);
        state->generation = format_text("%s", now.generation);
    }
    close(generation);
    manifest_free(&now);
    return advanced;
}
