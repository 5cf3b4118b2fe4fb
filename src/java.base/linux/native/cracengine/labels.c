/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>

#include "labels.h"

static void add_all(const Message* request, CracKey key, Label** labels, size_t* count) {
    const char* field;
    for (size_t i = 0; (field = message_next(request, key, &i)) != NULL; ) {
        char* value = format_text("%s", field);
        char* name = strsep(&value, "=");
        *APPEND(*labels, *count) = (Label) { name, format_text("%s", value) };
    }
}

void labels_describe(Manifest* manifest, const Message* request) {
    add_all(request, CRAC_KEY_LABEL, &manifest->labels, &manifest->label_count);
    add_all(request, CRAC_KEY_METRIC, &manifest->metrics, &manifest->metric_count);
}

static char* trim(char* text) {
    text += strspn(text, " \t");
    for (size_t end = strlen(text); end > 0 && strchr(" \t\r", text[end - 1]) != NULL; ) {
        text[--end] = '\0';
    }
    return text;
}

/* The syntax is that of the class Labels. */
static bool check_list(const Manifest* manifest, const char* list) {
    for (char *rest = format_text("%s", list), *item; (item = strsep(&rest, ",\n")) != NULL; ) {
        const char* name = trim(strsep(&item, "="));
        const char* wanted = item == NULL ? getenv(name) : *(item = trim(item)) == '$' ? getenv(item + 1) : item;
        const char* value = manifest_find_label(manifest->labels, manifest->label_count, name);
        if (wanted != NULL && value == NULL) {
            return problem("the label %s=%s is required, and the image lacks it", name, wanted);
        } else if (wanted != NULL && strcmp(value, wanted) != 0) {
            return problem("the label %s=%s is required, and the image has %s=%s", name, wanted, name, value);
        }
    }
    return true;
}

bool labels_check(const Manifest* manifest, const Message* command) {
    const char* list;
    for (size_t i = 0; (list = message_next_option(command, "-XX:CRaCRequiredImageLabels=", &i)) != NULL; ) {
        if (!check_list(manifest, list)) {
            return false;
        }
    }
    return check_list(manifest, message_last_option(command, "-Djdk.crac.require-labels=", ""));
}
