/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include "command_line.h"
#include "crac_engine_options.h"
#include "cracimage.h"
#include "host/guards.h"
#include "host/own_jdk.h"
#include "image/keys.h"
#include "image/manifest.h"
#include "images/opening.h"
#include "process/children.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/strings_list.h"

Image* open_unsealed(const Invocation* invocation, const char* directory, Error* error) {
    SCOPED(Image)* image = image_open(directory, error);
    if (image != NULL && image_is_sealed(image)) {
        fail(error, "it is sealed, and %s takes only an image that is not", invocation->name);
        return NULL;
    }
    return TAKE(image);
}

Image* open_with_keys(const char* directory, const Strings* trusted_files, const char* key_file, Error* error) {
    SCOPED(Image)* image = image_open(directory, error);
    if (image == NULL) {
        return NULL;
    }
    SCOPED(ImageKeys) keys = { 0 };
    const Strings none = { 0 };
    if (!keys_read(&keys, trusted_files != NULL ? trusted_files : &none, image_is_sealed(image) ? key_file : NULL,
                   error)) {
        return NULL;
    }
    if (!image_unlock(image, &keys, error)) {
        return NULL;
    }
    return TAKE(image);
}

bool check_key_is_needed(const Image* image, const char* key_file, Error* error) {
    if (key_file != NULL && !image_is_sealed(image)) {
        return fail(error, "it is not sealed, and a key was given for it; seal it, or leave --key out");
    }
    return true;
}

bool check_unlocked(const Invocation* invocation, const Image* image, Error* error) {
    if (image_is_locked(image)) {
        return fail(error, "it is sealed, so %s needs --key SECRET_KEY", invocation->name);
    }
    return true;
}

bool leave_to_own_jdk(const Invocation* invocation, const Image* image, Error* error) {
    if (!is_of_older_release(image_manifest(image))) {
        return true;
    }
    OWNED char* program = own_jdk_program(image_manifest(image), "jcrac", error);
    if (program == NULL) {
        return false;
    }
    SCOPED(Strings) words = { 0 };
    strings_add(&words, "%s", program);
    strings_add_all(&words, invocation->typed + 1);
    return become(strings_to_vector(&words), error);
}

char* key_option(const char* key_file) {
    return format_text(CRAC_ENGINE_OPTIONS "key_file=%s", key_file);
}

const char* guarded_file(const Manifest* manifest) {
    for (const Guard* guard = manifest->guards; guard < manifest->guards + manifest->guard_count; guard++) {
        if (guard_is_strict(guard->mode)) {
            return guard->path;
        }
    }
    return NULL;
}
