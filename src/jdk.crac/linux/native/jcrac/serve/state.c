/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "crac_engine_options.h"
#include "crac_protocol.h"
#include "cracimage.h"
#include "image/image_layout.h"
#include "image/image_writer.h"
#include "image/keys.h"
#include "image/manifest.h"
#include "images/opening.h"
#include "serve/private_place.h"
#include "serve/serve_options.h"
#include "serve/state.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/strings_list.h"

#define ORIGIN_LABEL "jcrac-serve-origin"

/* Training, packing and copying an image change none of this. */
static char* identity_of(const Manifest* manifest) {
    OWNED char* name = format_text("pagemap-%" PRIu64 ".img", manifest->pid);
    const FileRecord* layout = manifest_find_part(manifest, name);
    return format_text("%" PRIu64 "-%016" PRIx64, manifest->created, layout != NULL ? layout->checksum : 0);
}

static void follow(State* state, const char* identity) {
    free(state->origin);
    state->origin = format_text(ORIGIN_LABEL "=%s", identity);
}

static bool adopt_state(State* state, const char* identity, const ServeOptions* options, Error* error) {
    OWNED char* path = format_text("%s/" MANIFEST_NAME, state->path);
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        return true;
    }
    SCOPED(Image)* saved = open_with_keys(state->path, NULL, options->key_file, error);
    if (saved == NULL) {
        return false;
    }
    const Manifest* manifest = image_manifest(saved);
    free(state->generation);
    state->generation = copy_text(manifest->generation);
    state->saved = (time_t) manifest->created;
    /* It may be from before encrypt_to was given, or was taken away. */
    if (state->is_sealed && !image_is_sealed(saved)) {
        return fail(error, "its state is not sealed; seal it with jcrac seal");
    }
    state->has_sealed_image = image_is_sealed(saved);
    const char* origin = manifest_find_label(manifest->labels, manifest->label_count, ORIGIN_LABEL);
    if (origin == NULL || strcmp(origin, identity) != 0) {
        return fail(error, "it holds an image that is not a state of this one; name another directory, or remove it");
    }
    return true;
}

/* A checkpoint locks the directory itself. */
static bool lock(const char* directory, Error* error) {
    OWNED char* path = format_text("%s/" CRAC_SERVE_LOCK, directory);
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0) {
        return true;
    }
    if (errno == EWOULDBLOCK) {
        return fail(error, "another jcrac serve uses it");
    }
    return fail_system(error, "cannot write to it");
}

static bool seal_for_own_key(State* state, const PublicKey* key, Error* error) {
    OWNED char* text = keys_format_public(key);
    state->recipient = format_text("%s/state.pub", state->path);
    state->is_sealed = true;
    SCOPED_FD fd = open(state->recipient, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0 || !write_at(fd, text, strlen(text), 0)) {
        return fail_system(error, "cannot write %s", state->recipient);
    }
    return true;
}

/* A state that no copy can write, or that none can restore, would only be noticed when it is too late. */
static bool check_protection(State* state, const ServeOptions* options, Error* error) {
    SCOPED(PublicKeys) recipients = { 0 };
    bool is_named = false;
    for (char** word = options->java_options.items; *word != NULL; word++) {
        const char* list = starts_with(*word, CRAC_ENGINE_OPTIONS) ? *word + strlen(CRAC_ENGINE_OPTIONS) : "";
        for (CracOption option; crac_next_option(&list, &option);) {
            OWNED char* value = format_text("%.*s", option.value_length, option.value ?: "");
            if ((crac_option_is(&option, "trust") && options->hibernate != NULL)
                || crac_option_is(&option, "key_file")) {
                return fail(error, "nobody signs the state, so trust would refuse it, and its key is given with --key");
            }
            if (!crac_option_is(&option, "encrypt_to")) {
                continue;
            }
            if (strcmp(value, "none") == 0) {
                recipients.count = 0;
            } else if (!keys_add_public(&recipients, value, error)) {
                return false;
            }
            is_named = true;
        }
    }
    SecretKey key = { 0 };
    if (options->key_file != NULL && !keys_read_secret(&key, options->key_file, error)) {
        return false;
    }
    bool opens = recipients.count == 0;
    for (size_t i = 0; i < recipients.count; i++) {
        opens |= memcmp(&recipients.keys[i], &key.public, sizeof(key.public)) == 0;
    }
    state->is_sealed = recipients.count > 0;
    if (!is_named && options->key_file != NULL) {
        if (options->hibernate == NULL) {
            return seal_for_own_key(state, &key.public, error);
        }
        return fail(error,
                    "say how the state is sealed: " CRAC_ENGINE_OPTIONS "encrypt_to=PUBLIC_KEY, or encrypt_to=none");
    }
    if (!opens) {
        return fail(error, "no copy could open the state; give --key the secret key of one that encrypt_to names");
    }
    return true;
}

static bool open_named(State* state, const char* path, const char* identity, const ServeOptions* options,
                       Error* error) {
    if (!check_protection(state, options, error) || !image_make_directory(path, error)) {
        return false;
    }
    state->path = realpath(path, NULL);
    if (state->path == NULL) {
        return fail_system(error, "cannot open it");
    }
    /* The first look leaves no lock in a directory that is refused. */
    if (!adopt_state(state, identity, options, error)) {
        return false;
    }
    if (!lock(path, error)) {
        return false;
    }
    return adopt_state(state, identity, options, error);
}

bool state_open(State* state, const Image* image, const ServeOptions* options, Error* error) {
    OWNED char* identity = identity_of(image_manifest(image));
    follow(state, identity);
    if (options->hibernate != NULL) {
        if (!open_named(state, options->hibernate, identity, options, error)) {
            return error_wrap(error, "cannot hibernate in %s: %s", options->hibernate, error_text(error));
        }
        return true;
    }
    if (!private_place_make(&state->private, error)) {
        return error_wrap(error, "%s; name a directory with --hibernate, or give --stateless", error_text(error));
    }
    state->path = copy_text(state->private.path);
    if (!check_protection(state, options, error)) {
        return false;
    }
    return lock(state->path, error);
}

void state_follow_image(State* state, const ServeOptions* options) {
    if (state->path == NULL || state->generation != NULL) {
        return;
    }
    SCOPED(Image)* image = open_with_keys(options->image, NULL, options->key_file, IGNORE_ERROR);
    if (image != NULL) {
        OWNED char* identity = identity_of(image_manifest(image));
        follow(state, identity);
    }
}

bool state_has_advanced(State* state) {
    SCOPED(Manifest) now = { 0 };
    if (!image_peek(state->path, &now, IGNORE_ERROR)) {
        return false;
    }
    if (state->generation != NULL && strcmp(state->generation, now.generation) == 0) {
        return false;
    }
    free(state->generation);
    state->generation = TAKE(now.generation);
    state->saved = time(NULL);
    state->is_own = true;
    state->has_sealed_image = state->is_sealed;
    return true;
}

void State_cleanup(State* state) {
    private_place_end(&state->private);
    free(state->path);
    free(state->origin);
    free(state->generation);
    free(state->recipient);
}
