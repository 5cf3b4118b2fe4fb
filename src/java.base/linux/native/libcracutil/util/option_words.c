/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <string.h>

#include "crac_engine_options.h"
#include "util/allocation.h"
#include "util/option_words.h"
#include "util/strings_list.h"

static bool is_among(const CracOption* option, const char* const* keys) {
    for (; *keys != NULL; keys++) {
        if (crac_option_is(option, *keys)) {
            return true;
        }
    }
    return false;
}

char* engine_options_without(const char* word, const char* const* keys) {
    if (!starts_with(word, CRAC_ENGINE_OPTIONS)) {
        return copy_text(word);
    }
    char* kept = copy_text(CRAC_ENGINE_OPTIONS);
    const char* separator = "";
    const char* list = word + strlen(CRAC_ENGINE_OPTIONS);
    for (CracOption option; crac_next_option(&list, &option);) {
        if (is_among(&option, keys)) {
            continue;
        }
        append_text(&kept, "%s%.*s", separator, option.name_length, option.name);
        if (option.value != NULL) {
            append_text(&kept, "=%.*s", option.value_length, option.value);
        }
        separator = ",";
    }
    return kept;
}
