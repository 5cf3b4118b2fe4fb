/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "crac_engine_options.h"
#include "crac_protocol.h"
#include "state.h"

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
    state->saved = (time_t) saved.manifest.created;
    /* It may be from before encrypt_to was given, or was taken away. */
    if (state->is_sealed && !image_was_sealed(&saved.manifest)) {
        return problem("its state is not sealed; seal it with jcrac seal");
    }
    state->has_sealed_image = image_was_sealed(&saved.manifest);
    return strcmp(manifest_find_label(saved.manifest.labels, saved.manifest.label_count, ORIGIN_LABEL) ?: "", identity) == 0
        || problem("it holds an image that is not a state of this one; name another directory, or remove it");
}

/* A checkpoint locks the directory itself. */
static bool lock(const char* path) {
    int fd = open(format_text("%s/" CRAC_SERVE_LOCK, path), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    return (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
        || (errno == EWOULDBLOCK ? problem("another jcrac serve uses it") : system_problem("cannot write to it"));
}

static bool seal_for_own_key(State* state, const PublicKey* key) {
    const char* text = keys_format_public(key);
    state->recipient = format_text("%s/state.pub", state->path);
    state->is_sealed = true;
    int fd = open(state->recipient, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool ok = (fd >= 0 && write_at(fd, text, strlen(text), 0)) || system_problem("cannot write %s", state->recipient);
    close(fd);
    return ok;
}

/* A state that no copy can write, or that none can restore, would only be noticed when it is too late. */
static bool check_protection(State* state, const Request* request) {
    PublicKeys recipients = { 0 };
    bool is_named = false;
    for (char** word = request->java_options; *word != NULL; word++) {
        const char* list = strstr(*word, ENGINE_OPTIONS) == *word ? *word + strlen(ENGINE_OPTIONS) : "";
        for (CracOption option; crac_next_option(&list, &option); ) {
            const char* value = format_text("%.*s", option.value_length, option.value ?: "");
            if ((crac_option_is(&option, "trust") && request->hibernate != NULL) || crac_option_is(&option, "key_file")) {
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
    state->is_sealed = recipients.count > 0;
    if (!is_named && request->key_file != NULL) {
        return request->hibernate == NULL ? seal_for_own_key(state, &key.public)
             : problem("say how the state is sealed: " ENGINE_OPTIONS "encrypt_to=PUBLIC_KEY, or encrypt_to=none");
    }
    return opens || problem("no copy could open the state; give --key the secret key of one that encrypt_to names");
}

static bool open_named(State* state, const char* path, const char* identity, const Request* request) {
    if (!check_protection(state, request) || !image_make_directory(path)) {
        return false;
    } else if ((state->path = realpath(path, NULL)) == NULL) {
        return system_problem("cannot open it");
    }
    /* The first look leaves no lock in a directory that is refused. */
    return adopt_state(state, identity, request) && lock(path) && adopt_state(state, identity, request);
}

bool state_open(State* state, const Image* image, const Request* request) {
    char* identity = identity_of(&image->manifest);
    state->origin = format_text(ORIGIN_LABEL "=%s", identity);
    if (request->hibernate != NULL) {
        return open_named(state, request->hibernate, identity, request)
            || problem("cannot hibernate in %s: %s", request->hibernate, problem_text());
    } else if (!private_place_make(&state->private)) {
        return problem("%s; name a directory with --hibernate, or give --stateless", problem_text());
    }
    state->path = state->private.path;
    return check_protection(state, request) && lock(state->path);
}

void state_follow_image(State* state, const char* directory, const Request* request) {
    Image image = { .directory = directory };
    if (state->path == NULL || state->generation != NULL) {
        return;
    } else if (open_image(&image) && unlock_image(&image, request)) {
        state->origin = format_text(ORIGIN_LABEL "=%s", identity_of(&image.manifest));
    }
    close(image.generation);
}

bool state_has_advanced(State* state) {
    Manifest now = { 0 };
    int generation = image_open(state->path, &now);
    bool advanced = generation >= 0 && (state->generation == NULL || strcmp(state->generation, now.generation) != 0);
    if (advanced) {
        free(state->generation);
        state->generation = format_text("%s", now.generation);
        state->saved = time(NULL);
        state->has_sealed_image = state->is_sealed;
    }
    close(generation);
    manifest_free(&now);
    return advanced;
}
