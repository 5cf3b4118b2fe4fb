/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <string.h>

#include "crac_protocol.h"
#include "image/manifest.h"
#include "images/input_listing.h"
#include "inputs/input_files.h"
#include "inputs/inputs.h"
#include "json.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/strings_list.h"

static bool is_path(const Input* input) {
    return input->kind >= CRAC_INPUT_READ && input->kind <= CRAC_INPUT_RENEWED_FILE;
}

static char* shown_name(const Inputs* inputs, const Input* input, const Manifest* manifest) {
    const char* name = input_name(inputs, input);
    return is_path(input) && manifest->cwd != NULL ? input_absolute_path(manifest->cwd, name) : copy_text(name);
}

static bool is_missing(const Input* input) {
    bool can_be = is_path(input) || input->kind <= CRAC_INPUT_SEEN_VARIABLE || input->kind == CRAC_INPUT_PROPERTY;
    return can_be && input->digest == INPUT_MISSING;
}

/* NULL if it has no limit. */
static const char* max_age(const Manifest* manifest) {
    for (size_t i = manifest->option_count; i > 0; i--) {
        if (starts_with(manifest->options[i - 1].text, CRAC_MAX_AGE_OPTION)) {
            return manifest->options[i - 1].text + strlen(CRAC_MAX_AGE_OPTION);
        }
    }
    return NULL;
}

static void print_kinds(const Inputs* inputs, const Manifest* manifest, const char* title, CracInput first,
                        CracInput last) {
    size_t unset = 0;
    bool is_first = true;
    FOR_INPUTS(input, inputs_of_kinds(inputs, first, last)) {
        if (is_first) {
            printf("\n%s:\n", title);
            is_first = false;
        }
        if (is_missing(input) && !is_path(input)) {
            unset++;
            continue;
        }
        OWNED char* name = shown_name(inputs, input, manifest);
        printf("  %s%s, by %s\n", name, is_missing(input) ? " (missing)" : "", input_reader(inputs, input));
    }
    if (unset > 0) {
        printf("  and %zu that were not set, which --json lists\n", unset);
    }
}

static void print_walks(const Inputs* inputs, CracInput kind, const char* what) {
    FOR_INPUTS(walk, inputs_of_kind(inputs, kind)) {
        printf("  and %s, since %s has gone through all\n", what, input_reader(inputs, walk));
    }
}

void input_listing_print(const Inputs* inputs, const Manifest* manifest) {
    print_kinds(inputs, manifest, "Variables that its start read", CRAC_INPUT_VARIABLE, CRAC_INPUT_COPIED_VARIABLE);
    print_walks(inputs, CRAC_INPUT_ALL_VARIABLES, "any new variable");
    print_walks(inputs, CRAC_INPUT_LIKE_VARIABLES, "any new variable with the first word of a name that was asked for");
    print_kinds(inputs, manifest, "Properties that its start read", CRAC_INPUT_PROPERTY, CRAC_INPUT_PROPERTY);
    print_walks(inputs, CRAC_INPUT_ALL_PROPERTIES, "any other property");
    print_kinds(inputs, manifest, "Other settings that its start read", CRAC_INPUT_LOCALE, CRAC_INPUT_ZONE);
    print_kinds(inputs, manifest, "Files that its start read", CRAC_INPUT_READ, CRAC_INPUT_READ);
    print_kinds(inputs, manifest, "Directories that its start listed", CRAC_INPUT_LISTED, CRAC_INPUT_LISTED);
    print_kinds(inputs, manifest, "Files that its start looked for", CRAC_INPUT_FOUND, CRAC_INPUT_NOT_FOUND);
    print_kinds(inputs, manifest, "Data that its start wrote, which must be unchanged", CRAC_INPUT_WRITTEN,
                CRAC_INPUT_WRITTEN);
    print_kinds(inputs, manifest, "Peers that its start connected to, whose answers cannot be compared",
                CRAC_INPUT_PEER, CRAC_INPUT_PEER);
    const char* title = "\nWhat may change:\n";
    for (size_t i = 0; i < manifest->option_count; i++) {
        if (starts_with(manifest->options[i].text, CRAC_MAY_CHANGE_OPTION)) {
            printf("%s  %s\n", title, manifest->options[i].text + strlen(CRAC_MAY_CHANGE_OPTION));
            title = "";
        }
    }
    if (max_age(manifest) != NULL) {
        printf("\nIt is refused when it is older than %s.\n", max_age(manifest));
    }
}

void input_listing_print_json(const Inputs* inputs, const Manifest* manifest) {
    const char* separator = "";
    printf(",\n  \"inputs\": [");
    FOR_INPUTS(input, inputs_of_kinds(inputs, CRAC_INPUT_VARIABLE, CRAC_INPUT_UNRECORDED)) {
        OWNED char* name = shown_name(inputs, input, manifest);
        printf("%s\n    {\"kind\": \"%s\", \"name\": %s, \"missing\": %s, \"reader\": %s}", separator,
               crac_input_name(input->kind), json_quoted(name), is_missing(input) ? "true" : "false",
               json_quoted(input_reader(inputs, input)));
        separator = ",";
    }
    separator = "";
    printf("\n  ],\n  \"mayChange\": [");
    for (size_t i = 0; i < manifest->option_count; i++) {
        if (starts_with(manifest->options[i].text, CRAC_MAY_CHANGE_OPTION)) {
            printf("%s%s", separator, json_quoted(manifest->options[i].text + strlen(CRAC_MAY_CHANGE_OPTION)));
            separator = ", ";
        }
    }
    printf("],\n  \"maxAge\": %s", max_age(manifest) != NULL ? json_quoted(max_age(manifest)) : "null");
}
