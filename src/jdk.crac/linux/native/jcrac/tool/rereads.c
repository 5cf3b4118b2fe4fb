/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <string.h>

#include "crac_protocol.h"
#include "image/manifest.h"
#include "inputs/input_files.h"
#include "inputs/inputs.h"
#include "inputs/tool_directory.h"
#include "tool/rereads.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/message.h"
#include "util/strings_list.h"

static bool is_reported(const Strings* rereads, CracInput kind, const char* name) {
    OWNED char* key = format_text(CRAC_NUMBERED_FORMAT "%s", (int) kind, name);
    return strings_have(rereads, key);
}

/* The report has a file of the working directory by its way from there. */
static bool is_file_reported(const Strings* rereads, const char* name, const char* directory) {
    OWNED char* path = input_absolute_path(directory, name);
    OWNED char* key = tool_is_within(path, directory) ? format_text(".%s", path + strlen(directory)) : copy_text(path);
    return is_reported(rereads, CRAC_INPUT_READ, key);
}

/* What a walk through all has passed has no record of its own if it was also asked for by its name. */
static bool is_walk_excused(const Inputs* inputs, const Strings* rereads, CracInput first, CracInput last) {
    InputRange walks = inputs_of_kinds(inputs, first, last);
    return walks.first == walks.end || is_reported(rereads, first, "");
}

static bool is_read_again(const Inputs* inputs, const Input* input, const Strings* rereads, const char* directory) {
    const char* name = input_name(inputs, input);
    if (input->kind <= CRAC_INPUT_LIKE_VARIABLES) {
        return is_walk_excused(inputs, rereads, CRAC_INPUT_ALL_VARIABLES, CRAC_INPUT_LIKE_VARIABLES)
               && (input->kind != CRAC_INPUT_VARIABLE || is_reported(rereads, input->kind, name));
    }
    if (input->kind <= CRAC_INPUT_ALL_PROPERTIES) {
        return is_walk_excused(inputs, rereads, CRAC_INPUT_ALL_PROPERTIES, CRAC_INPUT_ALL_PROPERTIES)
               && (input->kind != CRAC_INPUT_PROPERTY || is_reported(rereads, input->kind, name));
    }
    if (input->kind >= CRAC_INPUT_READ && input->kind <= CRAC_INPUT_WRITTEN) {
        return is_file_reported(rereads, name, directory);
    }
    return input->kind == CRAC_INPUT_DIRECTORY && is_reported(rereads, input->kind, name);
}

/* A run in the warm-up's directory may find what the tool has kept under that path, which one elsewhere does not. */
static bool is_path_held(const Inputs* inputs, const char* below) {
    OWNED char* word = format_text(" %s ", below);
    FOR_INPUTS(sign, inputs_of_kind(inputs, CRAC_INPUT_DIRECTORY)) {
        if (strstr(input_name(inputs, sign), word) != NULL) {
            return true;
        }
    }
    return false;
}

/* An export needs a file outside the sample. */
static bool stays_as_renewed(const Inputs* inputs, const Input* input, const char* directory) {
    OWNED char* path = input_absolute_path(directory, input_name(inputs, input));
    if (input->kind != CRAC_INPUT_READ) {
        return false;
    }
    return !tool_is_within(path, directory)
           || is_path_held(inputs, path + strlen(directory) + (path[strlen(directory)] == '/'));
}

Inputs rereads_strike_out(const Inputs* inputs, const Manifest* manifest, const Message* report) {
    SCOPED(Strings) rereads = message_all(report, CRAC_KEY_REREAD);
    strings_sort(&rereads);
    Inputs rest = { 0 };
    memcpy(rest.key, inputs->key, sizeof(rest.key));
    for (const Input* input = inputs->items; input < inputs->items + inputs->count; input++) {
        bool is_struck = is_read_again(inputs, input, &rereads, manifest->cwd);
        if (!is_struck || stays_as_renewed(inputs, input, manifest->cwd)) {
            inputs_add(&rest, is_struck ? CRAC_INPUT_RENEWED_FILE : input->kind, input_name(inputs, input),
                       input_reader(inputs, input), input->digest, input->alternative);
        }
    }
    inputs_sort(&rest);
    return rest;
}
