/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <string.h>

#include "settings.h"

void settings_describe(Manifest* manifest, const Message* request) {
    const char* option;
    for (size_t i = 0; (option = message_next(request, CRAC_KEY_DEFAULT_OPTION, &i)) != NULL; ) {
        APPEND(manifest->options, manifest->option_count)->text = format_text("%s", option);
    }
    const char* tool = message_last(request, CRAC_KEY_TOOL, NULL);
    manifest->tool = tool != NULL ? format_text("%s", tool) : NULL;
}

static bool is_chosen(const Manifest* manifest, const Message* command, const char* on, const char* off) {
    bool chosen = false;
    for (size_t i = 0; i < manifest->option_count; i++) {
        chosen |= strcmp(manifest->options[i].text, on) == 0;
    }
    const char* option;
    for (size_t i = 0; (option = message_next(command, CRAC_KEY_OPTION, &i)) != NULL; ) {
        chosen = strcmp(option, on) == 0 || (chosen && strcmp(option, off) != 0);
    }
    return chosen;
}

bool settings_exit_on_failure(const Manifest* manifest, const Message* command) {
    return is_chosen(manifest, command, "-XX:+CRaCExitOnRestoreFailure", "-XX:-CRaCExitOnRestoreFailure");
}

bool settings_take_directory(const Manifest* manifest, const Message* command) {
    return is_chosen(manifest, command, "-XX:CRaCWorkingDirectory=command", "-XX:CRaCWorkingDirectory=image");
}

void settings_spell_for(const Manifest* manifest, Message* command) {
    const char* now = format_text("%s=-XX:CRaCHeapLimitBeforeCheckpoint=", crac_key_name(CRAC_KEY_OPTION));
    for (char** field = command->fields.items; manifest->version < 4 && field < command->fields.items + command->fields.count; field++) {
        if (strncmp(*field, now, strlen(now)) == 0) {
            *field = format_text("%s=-XX:CRaCMaxHeapSizeBeforeCheckpoint=%s", crac_key_name(CRAC_KEY_OPTION), *field + strlen(now));
        }
    }
}
