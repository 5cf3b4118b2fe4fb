/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <string.h>

#include "crac_protocol.h"
#include "image/manifest.h"
#include "restore/check/settings.h"
#include "util/message.h"

static bool is_chosen(const Manifest* manifest, const Message* command, const char* on, const char* off) {
    bool chosen = false;
    for (size_t i = 0; i < manifest->option_count; i++) {
        chosen |= strcmp(manifest->options[i].text, on) == 0;
    }
    const char* option;
    for (size_t i = 0; (option = message_next(command, CRAC_KEY_OPTION, &i)) != NULL;) {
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
