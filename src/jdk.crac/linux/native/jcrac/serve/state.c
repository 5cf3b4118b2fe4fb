/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "crac_engine_options.h"
#include "state.h"

#define LOCK_NAME    "crac-serve.lock"
#define ORIGIN_LABEL "jcrac-serve-origin"

#define ENGINE_OPTIONS "-XX:CRaCEngineOptions="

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

/* A state that no copy can write, or that none can restore, would only be noticed when it is too late. */
static bool check_protection(const Request* request) {
    PublicKeys recipients = { 0 };
    bool is_named = false;
    for (char** word = request->java_options; *word != NULL; word++) {
        const char* list = strstr(*word, ENGINE_OPTIONS) == *word ? *word + strlen(ENGINE_OPTIONS) : "";
        for (CracOption option; crac_next_option(&list, &option); ) {
            const char* value = format_text("%.*s", option.value_length, option.value ?: "");
            if (crac_option_is(&option, "trust") || crac_option_is(&option, "key_file")) {
                return problem("nobody signs the state, so trust would refuse it, and its key is given with --key");
            } else if (!crac_option_is(&option, "encrypt_to")) {
                continue;
            } else if (strcmp(value, "none") == 0) {
                recipients.count = 0;
            } else if (!keys_add_public(&recipients, value)) {
                return false;
            }
            is_named = true;
        }
    }
    SecretKey key = { 0 };
    if (request->key_file != NULL && !keys_read_secret(&key, request->key_file)) {
        return false;
    }
    bool opens = recipients.count == 0;
    for (size_t i = 0; i < recipients.count; i++) {
        opens |= memcmp(&recipients.keys[i], &key.public, sizeof(key.public)) == 0;
    }
    return (is_named || request->key_file == NULL || problem("say how the state is sealed: " ENGINE_OPTIONS "encrypt_to=PUBLIC_KEY, or encrypt_to=none"))
        && (opens || problem("no copy could open the state; give --key the secret key of one that encrypt_to names"));
}

bool state_open(State* state, const char* path, const Image* image, const Request* request) {
    char* identity = identity_of(&image->manifest);
    state->origin = format_text(ORIGIN_LABEL "=%s", identity);
    /* The first look leaves no lock in a directory that is refused. */
    return (check_protection(request) && image_make_directory(path) && ((state->path = realpath(path, NULL)) != NULL || system_problem("cannot open it"))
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
