/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <unistd.h>

#include "command_line.h"
#include "commands.h"
#include "crac_protocol.h"
#include "cracimage.h"
#include "images/opening.h"
#include "inputs/input_files.h"
#include "process/children.h"
#include "process/java_options.h"
#include "tool/tool_command.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/strings_list.h"

static void pass_path(const char* variable, const char* path) {
    OWNED char* absolute = input_path_from_here(path);
    setenv(variable, absolute, true);
}

/* The command's launcher restores the image if that fits, and otherwise starts as usual. */
static bool become_command(Strings* command, const char* directory, const char* key_file, Error* error) {
    pass_path(CRAC_TOOL_IMAGE_VARIABLE, directory);
    if (key_file != NULL) {
        pass_path(CRAC_TOOL_KEY_VARIABLE, key_file);
    }
    tool_command_show_jdk(command->items[0]);
    return become(strings_to_vector(command), error);
}

/* The command of the image's start, in its directory, as a restore that falls back. The given options win. */
static bool become_server(const Image* image, char** options, const char* key_file, Error* error) {
    const Manifest* manifest = image_manifest(image);
    if (manifest->command_count == 0) {
        return fail(error, "it does not know the command of a normal start; restore it with java -XX:CRaCRestoreFrom");
    }
    SCOPED(Strings) command = { 0 };
    *APPEND(command.items, command.count) = java_path();
    OWNED char* directory = input_path_from_here(image_directory(image));
    strings_add(&command, "-XX:CRaCRestoreFrom=%s", directory);
    strings_add(&command, "-XX:+CRaCIgnoreRestoreIfUnavailable");
    if (key_file != NULL) {
        OWNED char* key = input_path_from_here(key_file);
        *APPEND(command.items, command.count) = key_option(key);
    }
    const Word *word = manifest->command + 1, *end = manifest->command + manifest->command_count;
    /* A file of arguments may have the main class. */
    for (; word < end && !java_option_is_main(word->text) && *word->text != '@'; word++) {
        if (java_option_takes_word(word->text) && word + 1 < end) {
            strings_add(&command, "%s", word++->text);
        }
        if (!starts_with(word->text, "-XX:CRaCCheckpointTo=")) {
            strings_add(&command, "%s", word->text);
        }
    }
    strings_add_all(&command, options);
    for (; word < end; word++) {
        strings_add(&command, "%s", word->text);
    }
    if (chdir(manifest->cwd) != 0) {
        return fail_system(error, "cannot enter %s, where its start ran", manifest->cwd);
    }
    return become(strings_to_vector(&command), error);
}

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
        return become_server(image, invocation->words, key_file, error);
    }
    SCOPED(Strings) command = tool_command_for(image_manifest(image), invocation->words);
    if (command.count > 0) {
        return become_command(&command, directory, key_file, error);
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
            "      Restore the image if it fits, and otherwise start its program normally.\n"
            "      The arguments are those of a tool, or else options for java.\n",
};
