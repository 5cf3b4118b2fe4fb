/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* jcrac push and pull, which lib/cracstore carries out. */

#include "command_line.h"
#include "commands.h"
#include "crac_protocol.h"
#include "cracimage.h"
#include "image/download.h"
#include "images/secrets.h"
#include "process/children.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/proc_files.h"
#include "util/strings_list.h"

#define DEFAULT_TIMEOUT_SECONDS 30

static bool become_helper(const char* action, const char* url, int timeout_seconds, const char* directory,
                          Strings* key_files, Error* error) {
    OWNED char* home = jdk_home();
    SCOPED(Strings) words = { 0 };
    strings_add(&words, "%s/lib/" CRAC_STORE_PROGRAM, home);
    strings_add(&words, "%s", action);
    strings_add(&words, "%s", url);
    strings_add(&words, "%d", timeout_seconds);
    strings_add(&words, "%s", directory);
    strings_add_all(&words, strings_to_vector(key_files));
    return become(strings_to_vector(&words), error);
}

static bool check_form(const char* url, const char* directory, Error* error) {
    if (!is_store_url(url) || is_store_url(directory)) {
        return fail(error, "the forms are push IMAGE s3://BUCKET/PREFIX and pull URL IMAGE");
    }
    return true;
}

static bool push(Invocation* invocation, Error* error) {
    const char *directory, *url, *key_file = NULL;
    int timeout_seconds = DEFAULT_TIMEOUT_SECONDS;
    bool allow_secrets = false;
    const Option options[] = {
        TEXT_OPTION("key", &key_file),
        NUMBER_OPTION("timeout", &timeout_seconds, 1, MAX_SECONDS),
        SWITCH_OPTION("allow-secrets", &allow_secrets),
        END_OF_OPTIONS,
    };
    if (!take_options(invocation, options, error) || !take_two_operands(invocation, &directory, &url, error)
        || !check_form(url, directory, error)) {
        return false;
    }
    SCOPED(Image)* image = image_open(directory, error);
    if (image == NULL || (!allow_secrets && !check_secrets(image, error))) {
        return false;
    }
    SCOPED(Strings) key_files = { 0 };
    if (key_file != NULL) {
        strings_add(&key_files, "%s", key_file);
    }
    return become_helper(CRAC_STORE_PUSH, url, timeout_seconds, directory, &key_files, error);
}

static bool pull(Invocation* invocation, Error* error) {
    const char *url, *directory;
    int timeout_seconds = DEFAULT_TIMEOUT_SECONDS;
    SCOPED(Strings) trusted = { 0 };
    const Option options[] = {
        NUMBER_OPTION("timeout", &timeout_seconds, 1, MAX_SECONDS),
        LIST_OPTION("trust", &trusted),
        END_OF_OPTIONS,
    };
    if (!take_options(invocation, options, error) || !take_two_operands(invocation, &url, &directory, error)
        || !check_form(url, directory, error)) {
        return false;
    }
    return become_helper(CRAC_STORE_PULL, url, timeout_seconds, directory, &trusted, error);
}

const Command PUSH_COMMAND = {
    .name = "push",
    .run = push,
    .help = "  push IMAGE s3://BUCKET/PREFIX [--allow-secrets]\n",
};

const Command PULL_COMMAND = {
    .name = "pull",
    .run = pull,
    .help = "  pull URL IMAGE [--trust PUBLIC_KEY]...\n"
            "      Copy it to an object store, or from there. Also: --timeout 30.\n",
};
