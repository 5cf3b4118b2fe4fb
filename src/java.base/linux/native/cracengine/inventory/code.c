/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>

#include "crac_protocol.h"
#include "host/fingerprint.h"
#include "image/manifest.h"
#include "inventory/code.h"
#include "inventory/inventory.h"
#include "util/allocation.h"
#include "util/error.h"
#include "util/message.h"
#include "util/path_set.h"

/* Each field with the key is followed by one with its target. */
static void add_links(const Message* request, CracKey key, Link** links, size_t* count) {
    const char* path;
    for (size_t i = 0; (path = message_next(request, key, &i)) != NULL;) {
        const char* target = message_next(request, CRAC_KEY_TARGET, &i);
        *APPEND(*links, *count) = (Link){ copy_text(target), copy_text(path) };
    }
}

bool code_add(Inventory* inventory, Error* error) {
    Manifest* manifest = inventory->manifest;
    manifest->class_path_variable = getenv("CLASSPATH");
    add_links(inventory->request, CRAC_KEY_CLASS_PATH, &manifest->class_path, &manifest->class_path_count);
    add_links(inventory->request, CRAC_KEY_LINK, &manifest->links, &manifest->link_count);
    const char* path;
    for (size_t i = 0; (path = message_next(inventory->request, CRAC_KEY_CODE, &i)) != NULL;) {
        if (path_set_find(&inventory->needed, path) < 0 && is_stored_file(path)
            && !fingerprint_take(APPEND(manifest->code, manifest->code_count), path, error)) {
            return false;
        }
    }
    return true;
}
