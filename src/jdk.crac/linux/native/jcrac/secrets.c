/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* What an image has of the environment in which it was made. */

#include "commands.h"

char* variables_in(const Manifest* manifest, bool only_secrets) {
    char* names = format_text("%s", "");
    for (const Variable* each = manifest->variables; each < manifest->variables + manifest->variable_count; each++) {
        if (each->is_secret || !only_secrets) {
            names = format_text("%s%s%s", names, *names != '\0' ? ", " : "", each->name);
        }
    }
    return names;
}

bool check_secrets(const Manifest* manifest, const Request* request) {
    const char* names = variables_in(manifest, true);
    if (image_was_sealed(manifest) || request->allow_secrets) {
        return true;
    } else if (manifest->version < 4) {
        return problem("it is not sealed, and the JDK that made it has left the whole environment in it; build it again, "
                       "seal it, or give --allow-secrets");
    } else if (*names == '\0') {
        return true;
    }
    return problem("it is not sealed, and holds the value of %s, which looks like a secret; build it without that, "
                   "seal it, or give --allow-secrets", names);
}
