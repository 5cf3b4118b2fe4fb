/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "crac_protocol.h"
#include "image/manifest.h"
#include "inputs/comparison.h"
#include "inputs/differences.h"
#include "inputs/inputs.h"
#include "inputs/locale_and_zone.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/message.h"
#include "util/strings_list.h"

#define ZONE_OPTION "-D" CRAC_ZONE_PROPERTY

/* The values that the image and the command have for a flag. */
static Strings values_of(const char* flag, const Manifest* manifest, const Message* command) {
    Strings values = manifest_option_values(manifest, flag);
    const char* value;
    for (size_t i = 0; (value = message_next_option(command, flag, &i)) != NULL;) {
        strings_add(&values, "%s", value);
    }
    return values;
}

bool check_age(const Manifest* manifest, const Message* command, Error* error) {
    SCOPED(Strings) limits = values_of(CRAC_MAX_AGE_OPTION, manifest, command);
    int64_t age = time(NULL) - (int64_t) manifest->created;
    for (size_t i = 0; i < limits.count; i++) {
        uint64_t limit = crac_parse_age(limits.items[i]);
        if (limit == 0) {
            return fail(error, CRAC_MALFORMED_AGE);
        }
        if (age > (int64_t) limit) {
            return fail(error,
                        "it is %" PRId64 " seconds old, and its limit is " CRAC_MAX_AGE_OPTION
                        "%s; take a new checkpoint",
                        age, limits.items[i]);
        }
    }
    return true;
}

static void add_setting(const Comparison* comparison, const Input* input, const char* sentence) {
    const char* name = input_name(comparison->inputs, input);
    const char* reader = input->kind == CRAC_INPUT_LOCALE || input->kind == CRAC_INPUT_ENCODING
                             ? NULL
                             : input_reader(comparison->inputs, input);
    differences_add(comparison->differences, input->kind, name, name, "", sentence, reader);
}

static void compare_locale(const Comparison* comparison) {
    const Inputs* inputs = comparison->inputs;
    const Input* encoding = inputs_find(inputs, CRAC_INPUT_ENCODING, NULL);
    if (encoding == NULL || encoding->alternative == locale_source_digest(inputs)) {
        return;
    }
    const Input* locale = inputs_find(inputs, CRAC_INPUT_LOCALE, NULL);
    HostLibc libc;
    SCOPED(Error) error = { 0 };
    if (!locale_of_process(&libc, inputs, &error)) {
        OWNED char* sentence = format_text("LANG or an LC_ variable has changed, and %s", error_text(&error));
        add_setting(comparison, encoding, sentence);
        if (locale != NULL) {
            add_setting(comparison, locale, sentence);
        }
        return;
    }
    /* Where no locale is set, as for a service, UTF-8 does all that a normal start could do. */
    bool is_good_enough = comparison->manifest->tool == NULL && strcmp(libc.encoding, ASCII_ENCODING) == 0
                          && encoding->digest == inputs_digest(inputs, "UTF-8");
    if (encoding->digest != inputs_digest(inputs, libc.encoding) && !is_good_enough) {
        add_setting(comparison, encoding, "LANG or an LC_ variable gives another encoding");
    }
    OWNED char* locales = format_text("%s %s", libc.display_locale, libc.format_locale);
    if (locale != NULL && locale->digest != locale_digest(inputs, locales)) {
        add_setting(comparison, locale, "LANG or an LC_ variable gives another locale");
    }
}

static void compare_zone(const Comparison* comparison) {
    const Inputs* inputs = comparison->inputs;
    const char* given = message_last_option(comparison->command, ZONE_OPTION "=", NULL);
    if (given == NULL && inputs_find(inputs, CRAC_INPUT_OPTION, ZONE_OPTION) != NULL) {
        return;
    }
    FOR_INPUTS(zone, inputs_of_kinds(inputs, CRAC_INPUT_ZONE, CRAC_INPUT_RENEWED_ZONE)) {
        OWNED char* id = given != NULL ? copy_text(given) : zone_of_process();
        uint64_t digest = zone_digest(inputs, id);
        if (digest == zone->digest || (given == NULL && digest == zone->alternative)) {
            continue;
        }
        comparison->differences->has_new_zone = true;
        if (zone->kind == CRAC_INPUT_ZONE) {
            add_setting(comparison, zone, "the default time zone is another, and an object still holds the old one");
        }
    }
}

void compare_inputs(const Comparison* comparison) {
    SCOPED(Strings) lists = values_of(CRAC_MAY_CHANGE_OPTION, comparison->manifest, comparison->command);
    comparison->differences->directory = comparison->manifest->cwd != NULL ? comparison->manifest->cwd : "/";
    for (size_t i = 0; i < lists.count; i++) {
        differences_allow(comparison->differences, lists.items[i]);
    }
    InputRange recorded = inputs_of_kinds(comparison->inputs, CRAC_INPUT_VARIABLE, CRAC_INPUT_RESOURCES);
    if (recorded.first == recorded.end) {
        return;
    }
    compare_variables(comparison);
    compare_command(comparison);
    if (comparison->continues) {
        return;
    }
    compare_locale(comparison);
    compare_zone(comparison);
    compare_files(comparison);
    FOR_INPUTS(rest, inputs_of_kind(comparison->inputs, CRAC_INPUT_UNRECORDED)) {
        OWNED char* sentence =
            format_text("the start read more than %d variables, properties or files, and the rest is not recorded",
                        CRAC_MAX_INPUTS);
        add_setting(comparison, rest, sentence);
    }
}
