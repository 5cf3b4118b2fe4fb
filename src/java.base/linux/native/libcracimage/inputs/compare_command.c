/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>

#include "crac_protocol.h"
#include "inputs/comparison.h"
#include "inputs/differences.h"
#include "inputs/inputs.h"
#include "inputs/platform_names.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/message.h"
#include "util/strings_list.h"

/* The VM applies these or refuses them, and a start without them gives the same results. */
#define TUNING_OPTIONS "-XX:", "-Xmx", "-Xms", "-Xlog:"

static bool starts_with_any(const char* text, const char* const* starts, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (starts_with(text, starts[i])) {
            return true;
        }
    }
    return false;
}

#define STARTS_WITH_ANY(text, ...) \
    starts_with_any(text, (const char* const[]){ __VA_ARGS__ }, COUNT(((const char* const[]){ __VA_ARGS__ })))

char* option_name(const char* option) {
    if (starts_with(option, "-D") || starts_with(option, "-XX:")) {
        return allocated(strndup(option, strcspn(option, "=")));
    }
    return allocated(strndup(option, strcspn(option, "=:0123456789")));
}

bool command_is_whole(const Comparison* comparison) {
    const char* main = message_last(comparison->command, CRAC_KEY_MAIN, "");
    if (comparison->manifest->tool != NULL) {
        return *main != '\0' && strcmp(main, CRAC_TOOL_MAIN) != 0;
    }
    /* The class path has been compared, and the VM refuses another module. */
    if (*main != '\0' && strcmp(message_last(comparison->command, CRAC_KEY_LAUNCH_MODE, ""), "class") != 0) {
        return true;
    }
    return *main != '\0' && inputs_find(comparison->inputs, CRAC_INPUT_ARGUMENTS, main) != NULL;
}

/* The last with that name is the one that counts. */
static void compare_property(const Comparison* comparison, const char* option, size_t next) {
    const Inputs* inputs = comparison->inputs;
    OWNED char* start = option_name(option);
    OWNED char* assignment = format_text("%s=", start);
    if (message_next_option(comparison->command, assignment, &next) != NULL) {
        return;
    }
    const char* name = start + strlen("-D");
    const Input* input = inputs_find(inputs, CRAC_INPUT_PROPERTY, name);
    if (input == NULL && !is_renewed_property(name)) {
        input = inputs_find(inputs, CRAC_INPUT_COPIED_PROPERTY, name);
        input = input != NULL ? input : inputs_find(inputs, CRAC_INPUT_ALL_PROPERTIES, NULL);
    }
    const char* value = starts_with(option, assignment) ? option + strlen(assignment) : "";
    if (input != NULL && input->digest != inputs_digest(inputs, value)) {
        differences_add(comparison->differences, CRAC_INPUT_PROPERTY, name, name, "the property",
                        input->digest == INPUT_MISSING ? "is new" : "has another value", input_reader(inputs, input));
    }
}

static bool has_effect(const char* option) {
    if (starts_with(option, "-Xlog:async")) {
        return false;
    }
    return strcmp(option, "-Xlog") == 0 || STARTS_WITH_ANY(option, TUNING_OPTIONS, "-javaagent:", CRAC_CODE_OPTIONS);
}

static void compare_option(const Comparison* comparison, const char* option) {
    OWNED char* name = option_name(option);
    uint64_t digest = inputs_digest(comparison->inputs, option);
    FOR_INPUTS(known, inputs_starting_with(comparison->inputs, CRAC_INPUT_OPTION, name)) {
        if (known->digest == digest) {
            return;
        }
    }
    differences_add(comparison->differences, CRAC_INPUT_OPTION, name, name, "the option",
                    "is not as at the start, and has no effect at a restore", NULL);
}

static bool command_has(const Comparison* comparison, const Input* known) {
    const char* name = input_name(comparison->inputs, known);
    const char* option;
    for (size_t i = 0; (option = message_next(comparison->command, CRAC_KEY_OPTION, &i)) != NULL;) {
        OWNED char* given = option_name(option);
        /* A property's value matters only if it was read. */
        bool has_value = starts_with(name, "-D") || inputs_digest(comparison->inputs, option) == known->digest;
        if (strcmp(given, name) == 0 && has_value) {
            return true;
        }
    }
    return false;
}

static bool is_known_to_differ(const Comparison* comparison, const char* name) {
    const Differences* differences = comparison->differences;
    for (size_t i = 0; i < differences->count; i++) {
        if (differences->items[i].kind == CRAC_INPUT_OPTION && strcmp(differences->items[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

/* The JDK gives the first two a value of its own in a start that lacks them. */
static bool can_be_unset(const Comparison* comparison, const char* name) {
    const Inputs* inputs = comparison->inputs;
    if (strcmp(name, "java.io.tmpdir") == 0 || starts_with(name, "user.")
        || inputs_find(inputs, CRAC_INPUT_PROPERTY, name) != NULL) {
        return false;
    }
    return is_renewed_property(name) || inputs_find(inputs, CRAC_INPUT_ALL_PROPERTIES, NULL) == NULL;
}

/* The environment is always that of the restore, with the options that it has. */
static void find_missing_options(const Comparison* comparison, bool is_whole) {
    FOR_INPUTS(known, inputs_of_kind(comparison->inputs, CRAC_INPUT_OPTION)) {
        if (!is_whole && (known->alternative != INPUT_PRESENT || comparison->continues)) {
            continue;
        }
        const char* name = input_name(comparison->inputs, known);
        OWNED char* assignment = format_text("%s=", name);
        if (STARTS_WITH_ANY(assignment, TUNING_OPTIONS, "-Xlog", "-Djdk.crac.", CRAC_LAUNCHER_OPTIONS)
            || command_has(comparison, known) || is_known_to_differ(comparison, name)) {
            continue;
        }
        bool is_property = starts_with(name, "-D");
        if (is_property && can_be_unset(comparison, name + strlen("-D"))) {
            strings_add(&comparison->differences->unset, "%s", name + strlen("-D"));
            continue;
        }
        differences_add(comparison->differences, CRAC_INPUT_OPTION, name, is_property ? name + strlen("-D") : name,
                        is_property ? "the property" : "the option",
                        "was given to the start, and this command lacks it", NULL);
    }
}

static void compare_arguments(const Comparison* comparison) {
    OWNED char* words = copy_text("");
    const char* word;
    for (size_t i = 0; (word = message_next(comparison->command, CRAC_KEY_ARG, &i)) != NULL;) {
        append_text(&words, " %s", word);
    }
    const Input* known = inputs_find(comparison->inputs, CRAC_INPUT_ARGUMENTS, NULL);
    if (known != NULL && known->digest != inputs_digest(comparison->inputs, words)) {
        differences_add(comparison->differences, CRAC_INPUT_ARGUMENTS, "arguments", "arguments", "the",
                        "are not those of the start", input_name(comparison->inputs, known));
    }
}

void compare_command(const Comparison* comparison) {
    const char* option;
    for (size_t i = 0; (option = message_next(comparison->command, CRAC_KEY_OPTION, &i)) != NULL;) {
        if (STARTS_WITH_ANY(option, CRAC_LAUNCHER_OPTIONS)) {
            continue;
        }
        if (starts_with(option, "-D")) {
            compare_property(comparison, option, i);
        } else if (!has_effect(option)) {
            compare_option(comparison, option);
        }
    }
    bool is_whole = command_is_whole(comparison);
    find_missing_options(comparison, is_whole);
    /* Those of a tool are new in each run. */
    if (is_whole && comparison->manifest->tool == NULL) {
        compare_arguments(comparison);
    }
}
