/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <string.h>

#include "command_line.h"
#include "serve/serve_options.h"
#include "util/error.h"
#include "util/strings_list.h"

static bool has_one_dash(const char* word) {
    return word[0] == '-' && word[1] != '\0' && strchr("-h0123456789", word[1]) == NULL;
}

/* Takes the words for java out of the others: those with one dash, and all from -jar, -cp or -- on. */
static void take_java_options(Invocation* invocation, Strings* java_options) {
    char** kept = invocation->words;
    for (char** word = invocation->words; *word != NULL; word++) {
        if (strcmp(*word, "--") == 0) {
            strings_add_all(java_options, word + 1);
            break;
        }
        if (strcmp(*word, "-jar") == 0 || strcmp(*word, "-cp") == 0) {
            strings_add_all(java_options, word);
            break;
        }
        if (has_one_dash(*word)) {
            strings_add(java_options, "%s", *word);
        } else {
            *kept++ = *word;
        }
    }
    *kept = NULL;
    strings_to_vector(java_options);
}

bool serve_options_take(ServeOptions* options, Invocation* invocation, Error* error) {
    *options = (ServeOptions){ .idle_millis = 60000, .copies = 1, .timeout_seconds = 300 };
    const Option table[] = {
        SECONDS_OPTION("idle", &options->idle_millis),
        PATH_OPTION("hibernate", &options->hibernate, "a directory"),
        NUMBER_OPTION("copies", &options->copies, 1, MAX_COPIES),
        NUMBER_OPTION("timeout", &options->timeout_seconds, 1, MAX_SECONDS),
        TEXT_OPTION("key", &options->key_file),
        SWITCH_OPTION("stateless", &options->stateless),
        SECONDS_OPTION("close-silent", &options->silent_millis),
        END_OF_OPTIONS,
    };
    take_java_options(invocation, &options->java_options);
    if (!take_options(invocation, table, error) || !take_image(invocation, &options->image, error)) {
        return false;
    }
    if (options->hibernate != NULL && (options->copies > 1 || options->stateless)) {
        return fail_as(error, ERROR_USAGE, "%s is for services without state, and --hibernate is not",
                       options->stateless ? "--stateless" : "--copies");
    }
    return true;
}

void ServeOptions_cleanup(ServeOptions* options) {
    Strings_cleanup(&options->java_options);
}
