/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "cache/identity.h"
#include "cache/lookup.h"
#include "cache/variants.h"
#include "crac_protocol.h"
#include "cracimage.h"
#include "image/download.h"
#include "image/unpacked_cache.h"
#include "inputs/comparison.h"
#include "inputs/input_files.h"
#include "options.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/message.h"
#include "util/strings_list.h"

/* A store is not listed. It has so many places for the variants of one identity, which are filled in order. */
#define STORE_PLACES 4

#define NO_IMAGE "there is no image of this program yet"

static bool is_in_store(const Message* command) {
    return is_store_url(message_last(command, CRAC_KEY_CACHE, ""));
}

static void add_owned(Message* command, CracKey key, char* value) {
    message_add(command, key, "%s", value);
    free(value);
}

static bool is_ours_alone(const Message* command, Error* error) {
    static const char* const RIVALS[] = { "-XX:CRaCCheckpointTo=", "-XX:CRaCEngine=", "-agentlib:jdwp", "-Xrunjdwp" };
    for (size_t i = 0; i < COUNT(RIVALS); i++) {
        if (message_last_option(command, RIVALS[i], NULL) != NULL) {
            return fail(error, "the cache does not go with %.*s", (int) strcspn(RIVALS[i], "="), RIVALS[i]);
        }
    }
    return true;
}

/* Returns why it cannot fit, or NULL. */
static char* rule_out(const Variant* variant, const Message* command) {
    if (variant->expires < time(NULL)) {
        return copy_text("the image has expired");
    }
    if (strcmp(message_last(&variant->record, CRAC_KEY_OPTIONS_DIGEST, ""),
               message_last(command, CRAC_KEY_OPTIONS_DIGEST, ""))
        != 0) {
        return copy_text("the JVM has other options");
    }
    return variant->fault != NULL ? format_text("the last image was set aside (%s)", variant->fault) : NULL;
}

static void add_local_candidates(Message* command) {
    SCOPED(Variants) variants = variants_of(message_last(command, CRAC_KEY_PROGRAM, ""));
    const char* situation = message_last(command, CRAC_KEY_SITUATION, "");
    bool is_first = true;
    for (int wants_same = 1; wants_same >= 0; wants_same--) {
        for (const Variant* variant = variants.items; variant < variants.items + variants.count; variant++) {
            if (!variant_is_complete(variant)
                || starts_with(strrchr(variant->path, '/') + 1, situation) != wants_same) {
                continue;
            }
            OWNED char* cause = rule_out(variant, command);
            if (cause == NULL) {
                message_add(command, CRAC_KEY_CANDIDATE, "%s", variant->path);
            } else if (is_first) {
                message_add(command, CRAC_KEY_MISS, "%s", cause);
            }
            is_first = false;
        }
    }
    if (is_first) {
        message_add(command, CRAC_KEY_MISS, NO_IMAGE);
    }
}

static bool look_in_directory(Message* command, Error* error) {
    OWNED char* root =
        input_absolute_path(message_last(command, CRAC_KEY_CWD, "/"), message_last(command, CRAC_KEY_CACHE, ""));
    OWNED char* name = identity_of_program(command);
    OWNED char* program = format_text("%s/program-%s", root, name);
    if (!variants_check_private(root, error) || !variants_check_private(program, error)) {
        return false;
    }
    message_add(command, CRAC_KEY_ROOT, "%s", root);
    message_add(command, CRAC_KEY_PROGRAM, "%s", program);
    add_local_candidates(command);
    return true;
}

static bool look_in_store(Message* command, const Options* options, Error* error) {
    const char* url = message_last(command, CRAC_KEY_CACHE, "");
    if (!starts_with(url, "s3://")) {
        return fail(error, "the cache is a directory or an s3:// URL");
    }
    if (options->key_file == NULL || options->encrypt_to.count == 0 || options->trust.count == 0) {
        return fail(error, "images in a store must be sealed and signed; give "
                           "-XX:CRaCEngineOptions=key_file=SECRET_KEY,encrypt_to=PUBLIC_KEY,trust=PUBLIC_KEY");
    }
    SCOPED(UnpackedCache) local = NO_CACHE;
    OWNED char* name = identity_in_store(command);
    /* Without a local directory this host still restores. */
    if (cache_open(&local, options->cache, true, IGNORE_ERROR)) {
        message_add(command, CRAC_KEY_ROOT, "%s", local.path);
        message_add(command, CRAC_KEY_PROGRAM, "%s/program-%s", local.path, name);
    }
    for (int place = 1; place <= STORE_PLACES; place++) {
        message_add(command, CRAC_KEY_CANDIDATE, "%.*s/%s-%d", (int) (strlen(url) - ends_with(url, "/")), url, name,
                    place);
    }
    return true;
}

void cache_look_up(Message* command, const Options* options) {
    add_owned(command, CRAC_KEY_SITUATION, identity_of_situation(command));
    add_owned(command, CRAC_KEY_OPTIONS_DIGEST, identity_of_options(command));
    SCOPED(Error) error = { 0 };
    if (!is_ours_alone(command, &error)
        || !(is_in_store(command) ? look_in_store(command, options, &error) : look_in_directory(command, &error))) {
        message_add(command, CRAC_KEY_REFUSAL, "%s", error_text(&error));
    }
}

char* cache_variant_path(const Message* command) {
    const char* place = message_last(command, CRAC_KEY_DIRECTORY, "");
    const char* program = message_last(command, CRAC_KEY_PROGRAM, NULL);
    if (!is_in_store(command)) {
        return copy_text(place);
    }
    if (program == NULL) {
        return copy_text("");
    }
    mkdir(program, 0700);
    return format_text("%s/place%s", program, strrchr(place, '-'));
}

static bool is_of_use_in_store(Message* command, const Image* image, Error* error) {
    if (image == NULL) {
        message_add(command, CRAC_KEY_LAST, "true");
        return error_wrap(error, "the store has no image for this start (%s)", error_text(error));
    }
    OWNED char* path = cache_variant_path(command);
    OWNED char* fault = variant_find_fault(path);
    if (fault != NULL) {
        return fail(error, "the image in the store was set aside (%s)", fault);
    }
    if (!check_age(image_manifest(image), command, IGNORE_ERROR)) {
        return fail(error, "the image has expired");
    }
    return true;
}

bool cache_accepts(Message* command, const Image* image, Error* error) {
    if (is_in_store(command)) {
        bool is_of_use = is_of_use_in_store(command, image, error);
        if (!is_of_use) {
            message_add(command, CRAC_KEY_VACANT, "%s", message_last(command, CRAC_KEY_DIRECTORY, ""));
        }
        return is_of_use;
    }
    if (image == NULL) {
        return false;
    }
    /* Whoever can write to a directory above the cache may have replaced it since it was checked. */
    struct stat status;
    if (fstat(image_generation(image), &status) != 0 || status.st_uid != geteuid()) {
        return fail(error, "the image belongs to another user");
    }
    return true;
}

static const char* find_refusal(const Message* command) {
    const char* refusal = message_last(command, CRAC_KEY_REFUSAL, NULL);
    if (refusal != NULL || !is_in_store(command)) {
        return refusal;
    }
    if (message_last(command, CRAC_KEY_PROGRAM, NULL) == NULL) {
        return "it has no directory to write one to first; name one with the engine option cache";
    }
    if (message_last(command, CRAC_KEY_VACANT, NULL) == NULL) {
        return "none of the images in the store fits, and no more are written until one of them expires";
    }
    return NULL;
}

/* The message stays in the JVM's memory, and so enters the image. */
static void pass_variables(const Message* command, Message* miss) {
    SCOPED(Message) variables = { 0 };
    const char* variable;
    for (size_t i = 0; (variable = message_next(command, CRAC_KEY_STORE_ENV, &i)) != NULL;) {
        message_add(&variables, CRAC_KEY_STORE_ENV, "%s", variable);
    }
    int fd = variables.fields.count > 0 ? message_to_file(&variables) : -1;
    if (fd >= 0) {
        message_add(miss, CRAC_KEY_CLOSE, "%d", fd);
    }
}

Message cache_describe_miss(const Message* command) {
    Message miss = { 0 };
    const CracKey firsts[] = { CRAC_KEY_MISS,      CRAC_KEY_VACANT,         CRAC_KEY_ROOT,     CRAC_KEY_PROGRAM,
                               CRAC_KEY_SITUATION, CRAC_KEY_OPTIONS_DIGEST, CRAC_KEY_LAUNCHED, CRAC_KEY_MAIN };
    for (size_t i = 0; i < COUNT(firsts); i++) {
        const char* value = message_next(command, firsts[i], &(size_t){ 0 });
        if (value != NULL) {
            message_add(&miss, firsts[i], "%s", value);
        }
    }
    pass_variables(command, &miss);
    uint32_t id = 0;
    if (find_refusal(command) != NULL || getrandom(&id, sizeof(id), 0) != sizeof(id)) {
        message_add(&miss, CRAC_KEY_REFUSAL, "%s", find_refusal(command) ?: "there is no entropy");
        return miss;
    }
    add_owned(&miss, CRAC_KEY_CODE_DIGEST, identity_of_code(command));
    message_add(&miss, CRAC_KEY_DIRECTORY, "%s/%s-%08" PRIx32, message_last(command, CRAC_KEY_PROGRAM, ""),
                message_last(command, CRAC_KEY_SITUATION, ""), id);
    return miss;
}
