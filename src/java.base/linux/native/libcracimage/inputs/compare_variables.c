/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "inputs/comparison.h"
#include "inputs/differences.h"
#include "inputs/inputs.h"
#include "inputs/platform_names.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/path_set.h"
#include "util/strings_list.h"

#define WORD_ENDS "_.-"

static void add(const Comparison* comparison, const char* name, const char* change, const Input* read) {
    differences_add(comparison->differences, CRAC_INPUT_VARIABLE, name, name, "the variable", change,
                    input_reader(comparison->inputs, read));
}

static bool is_of_jdk(const char* reader) {
    return starts_with(reader, "java.") || starts_with(reader, "jdk.") || starts_with(reader, "sun.");
}

/* A version may follow the word, as in log4j2. */
static const Input* find_asked(const Inputs* inputs, CracInput kind, const char* word) {
    FOR_INPUTS(asked, inputs_starting_with(inputs, kind, word)) {
        const char* rest = input_name(inputs, asked) + strlen(word);
        if (strchr(WORD_ENDS, rest[strspn(rest, "0123456789")]) != NULL && !is_of_jdk(input_reader(inputs, asked))) {
            return asked;
        }
    }
    return NULL;
}

/* A framework looks for a setting among the properties too, whether it asks the environment or its own copy of that. */
const Input* inputs_find_related(const Inputs* inputs, const char* name) {
    OWNED char* upper = allocated(strndup(name, strcspn(name, WORD_ENDS)));
    OWNED char* lower = copy_text(upper);
    for (size_t i = 0; upper[i] != '\0'; i++) {
        upper[i] = (char) toupper((unsigned char) upper[i]);
        lower[i] = (char) tolower((unsigned char) lower[i]);
    }
    if (*upper == '\0') {
        return NULL;
    }
    const Input* asked = find_asked(inputs, CRAC_INPUT_PROPERTY, lower);
    if (asked == NULL) {
        asked = find_asked(inputs, CRAC_INPUT_PROPERTY, upper);
    }
    return asked != NULL ? asked : find_asked(inputs, CRAC_INPUT_VARIABLE, upper);
}

/* For a variable that is new or gone, and that nothing has asked for by its name. */
static void compare_walks(const Comparison* comparison, const char* name, const char* change) {
    const Input* all = inputs_find(comparison->inputs, CRAC_INPUT_ALL_VARIABLES, NULL);
    const Input* like = inputs_find(comparison->inputs, CRAC_INPUT_LIKE_VARIABLES, NULL);
    const Input* related = like != NULL ? inputs_find_related(comparison->inputs, name) : NULL;
    if (all != NULL) {
        add(comparison, name, change, all);
    } else if (related != NULL) {
        add(comparison, name, change, related);
    } else if (like != NULL && comparison->manifest->tool != NULL) {
        /* A tool cannot be given back once it has begun. */
        add(comparison, name, change, like);
    } else if (like != NULL && !differences_may_change(comparison->differences, CRAC_INPUT_VARIABLE, name)) {
        strings_add(&comparison->differences->unasked, "%s", name);
    }
}

static const Input* find_variable(const Inputs* inputs, const char* name) {
    const Input* input = NULL;
    for (int kind = CRAC_INPUT_VARIABLE; input == NULL && kind <= CRAC_INPUT_SEEN_VARIABLE; kind++) {
        input = inputs_find(inputs, kind, name);
    }
    return input;
}

static void compare_variable(const Comparison* comparison, const char* variable, bool* are_set,
                             const PathSet* services) {
    const Inputs* inputs = comparison->inputs;
    size_t length = strcspn(variable, "=");
    OWNED char* name = allocated(strndup(variable, length));
    const Input* input = find_variable(inputs, name);
    if (input == NULL) {
        if (!comparison->continues && !is_platform_variable(name, services)) {
            compare_walks(comparison, name, "is new");
        }
        return;
    }
    /* Of two with one name, the first counts. */
    if (are_set[input - inputs->items]) {
        return;
    }
    are_set[input - inputs->items] = true;
    if (input->kind != CRAC_INPUT_SEEN_VARIABLE
        && !input_matches(input, inputs_digest(inputs, variable + length + 1))) {
        add(comparison, name, input->digest == INPUT_MISSING ? "is new" : "has another value", input);
    }
}

void compare_variables(const Comparison* comparison) {
    const Inputs* inputs = comparison->inputs;
    OWNED bool* are_set = allocate(inputs->count * sizeof(bool));
    SCOPED(PathSet) services = { 0 };
    find_services(&services, environ);
    for (char** variable = environ; *variable != NULL; variable++) {
        if (strchr(*variable, '=') != NULL) {
            compare_variable(comparison, *variable, are_set, &services);
        }
    }
    if (comparison->continues) {
        return;
    }
    FOR_INPUTS(input, inputs_of_kinds(inputs, CRAC_INPUT_VARIABLE, CRAC_INPUT_SEEN_VARIABLE)) {
        if (input_matches(input, INPUT_MISSING) || are_set[input - inputs->items]) {
            continue;
        }
        const char* name = input_name(inputs, input);
        if (input->kind == CRAC_INPUT_VARIABLE) {
            add(comparison, name, "is not set any more", input);
        } else {
            compare_walks(comparison, name, "is not set any more");
        }
    }
}
