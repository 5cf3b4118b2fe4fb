/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>

#include "crac_protocol.h"
#include "restore/open/older_command.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/option_words.h"

#define RESTORE_FROM     "-XX:CRaCRestoreFrom="
#define HEAP_LIMIT       "-XX:CRaCHeapLimitBeforeCheckpoint="
#define OLDER_HEAP_LIMIT "-XX:CRaCMaxHeapSizeBeforeCheckpoint="

static char* without_obeyed_keys(const char* option, bool is_first_release, bool is_copied) {
    static const char* const ALWAYS[] = { "as_root", NULL };
    static const char* const FOR_A_COPY[] = { "trust", "key_file", NULL };
    static const char* const FOR_THE_FIRST[] = { "verify",      "cache",         "cache_limit",   "carry",
                                                 "carry_limit", "carry_to_disk", "store_timeout", NULL };
    static const char* const NONE[] = { NULL };
    OWNED char* shorter = engine_options_without(option, ALWAYS);
    OWNED char* shortest = engine_options_without(shorter, is_copied ? FOR_A_COPY : NONE);
    return engine_options_without(shortest, is_first_release ? FOR_THE_FIRST : NONE);
}

static bool has_options(const char* variable) {
    return starts_with(variable, "JAVA_TOOL_OPTIONS=") || starts_with(variable, "JDK_JAVA_OPTIONS=")
           || starts_with(variable, "_JAVA_OPTIONS=");
}

/* The place of an option that stands in a variable as a word of its own, or NULL. */
static const char* find_word(const char* variable, const char* option) {
    for (const char* at = strstr(variable, option); at != NULL; at = strstr(at + 1, option)) {
        if (strchr("= \t\n\"'", at[-1]) != NULL && strchr(" \t\n\"'", at[strlen(option)]) != NULL) {
            return at;
        }
    }
    return NULL;
}

/* Changes an option at one of the places where it was given. Returns false if those are all in files. */
static bool replace(OlderCommand* command, const char* option, const char* other) {
    for (size_t i = 0; i < command->variables.count; i++) {
        char* variable = command->variables.items[i];
        const char* at = has_options(variable) ? find_word(variable, option) : NULL;
        if (at != NULL) {
            command->variables.items[i] =
                format_text("%.*s%s%s", (int) (at - variable), variable, other, at + strlen(option));
            free(variable);
            return true;
        }
    }
    for (size_t i = 1; i < command->words.count; i++) {
        if (strcmp(command->words.items[i], option) == 0) {
            free(command->words.items[i]);
            command->words.items[i] = copy_text(other);
            return true;
        }
    }
    return false;
}

static void take_as_given(OlderCommand* command, const Message* message, const char* java) {
    const char* value;
    size_t i = 0;
    message_next(message, CRAC_KEY_TYPED_ARG, &i);
    strings_add(&command->words, "%s", java);
    while ((value = message_next(message, CRAC_KEY_TYPED_ARG, &i)) != NULL) {
        strings_add(&command->words, "%s", value);
    }
    for (i = 0; (value = message_next(message, CRAC_KEY_ENV, &i)) != NULL;) {
        /* With that one, the other launcher could take the restore for served. */
        if (!starts_with(value, CRAC_SERVED_VARIABLE "=")) {
            strings_add(&command->variables, "%s", value);
        }
    }
}

bool older_command_make(OlderCommand* command, const Message* message, const char* java, bool is_first_release,
                        const char* directory, Error* error) {
    take_as_given(command, message, java);
    const char* option;
    for (size_t i = 0; (option = message_next(message, CRAC_KEY_OPTION, &i)) != NULL;) {
        OWNED char* other = NULL;
        if (starts_with(option, HEAP_LIMIT)) {
            /* If it is not found, it was given in the older spelling. */
            other = format_text(OLDER_HEAP_LIMIT "%s", option + strlen(HEAP_LIMIT));
            replace(command, option, other);
            continue;
        }
        if (directory != NULL && starts_with(option, RESTORE_FROM)) {
            other = format_text(RESTORE_FROM "%s", directory);
        } else {
            other = without_obeyed_keys(option, is_first_release, directory != NULL);
        }
        if (strcmp(option, other) != 0 && !replace(command, option, other)) {
            return fail(error,
                        "it is of an earlier release, for which %.*s has to be on the command line, not in a file",
                        (int) strcspn(option, "="), option);
        }
    }
    return true;
}

void OlderCommand_cleanup(OlderCommand* command) {
    Strings_cleanup(&command->words);
    Strings_cleanup(&command->variables);
}
