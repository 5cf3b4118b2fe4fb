/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <string.h>

#include "crac_protocol.h"
#include "image/manifest.h"
#include "images/input_listing.h"
#include "inputs/input_files.h"
#include "inputs/inputs.h"
#include "inputs/tool_directory.h"
#include "json.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/strings_list.h"

static char* shown_name(const Inputs* inputs, const Input* input, const Manifest* manifest) {
    const char* name = input_name(inputs, input);
    return input_kind_is_path(input->kind) && manifest->cwd != NULL ? input_absolute_path(manifest->cwd, name)
                                                                    : copy_text(name);
}

static bool is_missing(const Input* input) {
    bool can_be = input_kind_is_path(input->kind) || input->kind <= CRAC_INPUT_SEEN_VARIABLE
                  || input->kind == CRAC_INPUT_PROPERTY;
    return can_be && input->digest == INPUT_MISSING;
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
        if (is_missing(input) && !input_kind_is_path(input->kind)) {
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

char* input_listing_names(const Inputs* inputs, CracInput kind) {
    char* names = copy_text("");
    FOR_INPUTS(input, inputs_of_kind(inputs, kind)) {
        append_text(&names, "%s%s", *names != '\0' ? ", " : "", input_name(inputs, input));
    }
    return names;
}

static void print_remarks(const Inputs* inputs, CracInput kind, const char* title) {
    InputRange remarks = inputs_of_kind(inputs, kind);
    if (remarks.first != remarks.end) {
        printf("\n%s:\n", title);
    }
    FOR_INPUTS(remark, remarks) {
        printf("  %s\n", input_name(inputs, remark));
    }
}

static void print_remarks_json(const Inputs* inputs, CracInput kind, const char* member) {
    const char* separator = "";
    printf(",\n  \"%s\": [", member);
    FOR_INPUTS(remark, inputs_of_kind(inputs, kind)) {
        printf("%s%s", separator, json_quoted(input_name(inputs, remark)));
        separator = ", ";
    }
    putchar(']');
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
    print_remarks(inputs, CRAC_INPUT_ADAPTER, "Adapters that renew their libraries in each copy");
    print_remarks(inputs, CRAC_INPUT_DRAW,
                  "Classes that drew a random value or seeded a generator, whose results all copies share");
    OWNED char* tie = manifest->proved_count > 0 ? tool_directory_tie(inputs, manifest) : NULL;
    if (tie != NULL) {
        printf("\nIt serves only runs in %s, since %s.\n", manifest->cwd, tie);
    }
    SCOPED(Strings) patterns = manifest_option_values(manifest, CRAC_MAY_CHANGE_OPTION);
    for (size_t i = 0; i < patterns.count; i++) {
        printf("%s  %s\n", i == 0 ? "\nWhat may change:\n" : "", patterns.items[i]);
    }
    SCOPED(Strings) ages = manifest_option_values(manifest, CRAC_MAX_AGE_OPTION);
    if (ages.count > 0) {
        printf("\nIt is refused when it is older than %s.\n", ages.items[ages.count - 1]);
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
    printf("\n  ],\n  \"mayChange\": [");
    SCOPED(Strings) patterns = manifest_option_values(manifest, CRAC_MAY_CHANGE_OPTION);
    for (size_t i = 0; i < patterns.count; i++) {
        printf("%s%s", i > 0 ? ", " : "", json_quoted(patterns.items[i]));
    }
    SCOPED(Strings) ages = manifest_option_values(manifest, CRAC_MAX_AGE_OPTION);
    printf("],\n  \"maxAge\": %s", ages.count > 0 ? json_quoted(ages.items[ages.count - 1]) : "null");
    print_remarks_json(inputs, CRAC_INPUT_ADAPTER, "adapters");
    print_remarks_json(inputs, CRAC_INPUT_DRAW, "sharedDraws");
}
