/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>

#include "crac_protocol.h"
#include "cracimage.h"
#include "inputs/comparison.h"
#include "inputs/differences.h"
#include "inputs/inputs.h"
#include "options.h"
#include "restore/check/input_check.h"
#include "restore/check/settings.h"
#include "restore/check/tool_check.h"
#include "restore/choice.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/message.h"
#include "util/strings_list.h"

static char* explain(const Differences* differences, const char* opening, const Message* command) {
    return differences_explain(differences, opening, message_last(command, CRAC_KEY_FALLBACK_PROGRAM, NULL) != NULL);
}

static bool can_be_left_to_callbacks(const Inputs* inputs, const Differences* differences) {
    for (size_t i = 0; i < differences->count; i++) {
        if (!difference_can_be_read_again(&differences->items[i])) {
            return false;
        }
    }
    return inputs_find(inputs, CRAC_INPUT_RESOURCES, NULL) != NULL;
}

static void add_all(Message* command, CracKey key, const Strings* values) {
    for (size_t i = 0; i < values->count; i++) {
        message_add(command, key, "%s", values->items[i]);
    }
}

/* A cache or a tool has a normal start at hand, so no copy runs on the chance that its callbacks read them again. */
static bool check_differences(const Inputs* inputs, const Differences* differences, const Manifest* manifest,
                              const Message* command, Error* error) {
    if (differences->count == 0) {
        return true;
    }
    if (choice_is_open(command)) {
        OWNED char* text = differences_list(differences);
        return fail(error, "%s", text);
    }
    if (manifest->tool == NULL && can_be_left_to_callbacks(inputs, differences)) {
        return true;
    }
    OWNED char* text = explain(differences, OTHER_SETTINGS, command);
    return fail(error, "%s", text);
}

bool input_check(const Image* image, Message* command, const Options* options, Error* error) {
    const Manifest* manifest = image_manifest(image);
    bool continues = message_is_true(command, CRAC_KEY_CONTINUES);
    SCOPED(Inputs) inputs = { 0 };
    if ((!continues && !check_age(manifest, command, error)) || !inputs_read(&inputs, image, error)) {
        return false;
    }
    if (manifest->tool != NULL) {
        tool_begin_run(manifest, command);
        if (tool_is_being_proved(command) || options->dry_run) {
            return true;
        }
        if (!tool_check_run(manifest, &inputs, command, error)) {
            return false;
        }
    }
    SCOPED(Differences) differences = { 0 };
    compare_inputs(&(Comparison){ &inputs, manifest, command, settings_take_directory(manifest, command), continues,
                                  &differences });
    if (!check_differences(&inputs, &differences, manifest, command, error)) {
        return false;
    }
    for (const Difference* each = differences.items; each < differences.items + differences.count; each++) {
        message_add(command, CRAC_KEY_DIFFERENCE, CRAC_NUMBERED_FORMAT "%s", (int) each->kind, each->name);
        message_add(command, CRAC_KEY_SHOWN_AS, "%s", each->shown);
        message_add(command, CRAC_KEY_EXPLANATION, "%s", each->sentence);
    }
    add_all(command, CRAC_KEY_UNASKED, &differences.unasked);
    add_all(command, CRAC_KEY_UNSET, &differences.unset);
    if (differences.has_new_zone) {
        message_add(command, CRAC_KEY_NEW_ZONE, "true");
    }
    return true;
}

char* input_check_explain_unread(const Message* command) {
    SCOPED(Differences) unread = { 0 };
    const char* difference;
    for (size_t i = 0; (difference = message_next(command, CRAC_KEY_DIFFERENCE, &i)) != NULL;) {
        if (message_has(command, CRAC_KEY_UNREAD, difference)) {
            Difference* each = APPEND(unread.items, unread.count);
            each->shown = copy_text(message_next(command, CRAC_KEY_SHOWN_AS, &i));
            each->sentence = copy_text(message_next(command, CRAC_KEY_EXPLANATION, &i));
        }
    }
    return unread.count > 0 ? explain(&unread, OTHER_SETTINGS ". Its callbacks have not read these again", command)
                            : NULL;
}
