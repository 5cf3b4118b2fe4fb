/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <string.h>

#include "process/java_options.h"
#include "util/allocation.h"
#include "util/strings_list.h"

bool java_option_takes_word(const char* word) {
    static const char* const OPTIONS[] = {
        "-cp",
        "-classpath",
        "--class-path",
        "-p",
        "--module-path",
        "--upgrade-module-path",
        "--add-modules",
        "--add-opens",
        "--add-exports",
        "--add-reads",
        "--limit-modules",
        "--patch-module",
        "--enable-native-access",
        "--source",
    };
    for (size_t i = 0; i < COUNT(OPTIONS); i++) {
        if (strcmp(word, OPTIONS[i]) == 0) {
            return true;
        }
    }
    return false;
}

bool java_option_is_main(const char* word) {
    return (*word != '-' && *word != '@') || strcmp(word, "-jar") == 0 || strcmp(word, "-m") == 0
           || strcmp(word, "--module") == 0 || starts_with(word, "--module=");
}
