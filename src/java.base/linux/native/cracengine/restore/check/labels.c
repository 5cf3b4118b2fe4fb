/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>

#include "image/manifest.h"
#include "restore/check/labels.h"
#include "util/allocation.h"
#include "util/error.h"
#include "util/message.h"

static char* trim(char* text) {
    text += strspn(text, " \t");
    for (size_t end = strlen(text); end > 0 && strchr(" \t\r", text[end - 1]) != NULL;) {
        text[--end] = '\0';
    }
    return text;
}

/* NULL if it comes from a variable that is not set. */
static const char* wanted_value(const char* name, char* given) {
    if (given == NULL) {
        return getenv(name);
    }
    const char* value = trim(given);
    return *value == '$' ? getenv(value + 1) : value;
}

/* The syntax is that of the class Labels. */
static bool check_list(const Manifest* manifest, const char* list, Error* error) {
    for (char *rest = copy_text(list), *item; (item = strsep(&rest, ",\n")) != NULL;) {
        const char* name = trim(strsep(&item, "="));
        const char* wanted = wanted_value(name, item);
        const char* value = manifest_find_label(manifest->labels, manifest->label_count, name);
        if (wanted != NULL && value == NULL) {
            return fail(error, "the label %s=%s is required, and the image lacks it", name, wanted);
        }
        if (wanted != NULL && strcmp(value, wanted) != 0) {
            return fail(error, "the label %s=%s is required, and the image has %s=%s", name, wanted, name, value);
        }
    }
    return true;
}

bool labels_check(const Manifest* manifest, const Message* command, Error* error) {
    const char* list;
    for (size_t i = 0; (list = message_next_option(command, "-XX:CRaCRequiredImageLabels=", &i)) != NULL;) {
        if (!check_list(manifest, list, error)) {
            return false;
        }
    }
    return check_list(manifest, message_last_option(command, "-Djdk.crac.require-labels=", ""), error);
}
