/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>

#include "settings.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/strings_list.h"

char* trimmed_line(const char* text) {
    text += strspn(text, " \t");
    size_t length = strcspn(text, "\r\n");
    while (length > 0 && strchr(" \t", text[length - 1]) != NULL) {
        length--;
    }
    return length > 0 ? format_text("%.*s", (int) length, text) : NULL;
}

/* Settings last as long as the process, so each value is kept once. */
static const char* keep(char* value) {
    static Strings kept;
    for (size_t i = 0; value != NULL && i < kept.count; i++) {
        if (strcmp(kept.items[i], value) == 0) {
            free(value);
            return kept.items[i];
        }
    }
    if (value != NULL) {
        *APPEND(kept.items, kept.count) = value;
    }
    return value;
}

const char* setting_with(const char* prefix, const char* name) {
    OWNED char* variable = format_text("%s%s", prefix, name);
    /* A value that came from a file may have kept its line's end. */
    return keep(trimmed_line(getenv(variable) ?: ""));
}

const char* setting(const char* name) {
    return setting_with(OWN_PREFIX, name) ?: setting_with(AWS_PREFIX, name);
}

const char* setting_or(const char* name, const char* general_name) {
    const char* own = setting_with(OWN_PREFIX, name) ?: setting_with(OWN_PREFIX, general_name);
    if (own != NULL) {
        return own;
    }
    return setting_with(AWS_PREFIX, name) ?: setting_with(AWS_PREFIX, general_name);
}
