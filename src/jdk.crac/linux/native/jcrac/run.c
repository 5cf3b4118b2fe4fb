/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include "command_line.h"
#include "commands.h"
#include "crac_protocol.h"
#include "cracimage.h"
#include "images/opening.h"
#include "process/children.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/strings_list.h"

static bool run(Invocation* invocation, Error* error) {
    const char* directory;
    const char* key_file = NULL;
    const Option options[] = { TEXT_OPTION("key", &key_file), END_OF_OPTIONS };
    if (!take_leading_options(invocation, options, error)
        || !take_operand(invocation, "an image directory", &directory, error)) {
        return false;
    }
    SCOPED(Image)* image = open_with_keys(directory, NULL, key_file, error);
    if (image == NULL || !check_key_is_needed(image, key_file, error) || !check_unlocked(invocation, image, error)) {
        return false;
    }
    if (image_manifest(image)->tool == NULL) {
        return fail(error, "it was not built with --tool; restore it with java -XX:CRaCRestoreFrom");
    }
    SCOPED(Strings) words = { 0 };
    if (key_file != NULL) {
        *APPEND(words.items, words.count) = key_option(key_file);
    }
    strings_add(&words, CRAC_TOOL_MAIN);
    strings_add_all(&words, invocation->words);
    return become_restore(directory, strings_to_vector(&words), NULL, error);
}

const Command RUN_COMMAND = {
    .name = "run",
    .run = run,
    .help = "  run IMAGE [ARGUMENTS]\n"
            "      Run the main method of such a tool afresh.\n",
};
