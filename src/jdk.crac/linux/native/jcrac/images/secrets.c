/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include "cracimage.h"
#include "image/manifest.h"
#include "images/secrets.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"

char* variables_in(const Manifest* manifest, bool only_secrets) {
    char* names = copy_text("");
    for (const Variable* each = manifest->variables; each < manifest->variables + manifest->variable_count; each++) {
        if (each->is_secret || !only_secrets) {
            append_text(&names, "%s%s", *names != '\0' ? ", " : "", each->name);
        }
    }
    return names;
}

bool check_secrets(const Image* image, Error* error) {
    const Manifest* manifest = image_manifest(image);
    OWNED char* names = variables_in(manifest, true);
    if (image_is_sealed(image)) {
        return true;
    }
    if (!manifest_lists_variables(manifest)) {
        return fail(error,
                    "it is not sealed, and the JDK that made it has left the whole environment in it; build it again, "
                    "seal it, or give --allow-secrets");
    }
    if (*names == '\0') {
        return true;
    }
    return fail(error,
                "it is not sealed, and holds the value of %s, which looks like a secret; build it without that, "
                "seal it, or give --allow-secrets",
                names);
}
