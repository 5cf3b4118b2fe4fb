/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <string.h>
#include <unistd.h>

#include "host/fingerprint.h"
#include "host/own_jdk.h"
#include "image/manifest.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/proc_files.h"
#include "util/strings_list.h"

#define JVM_LIBRARY "/lib/server/libjvm.so"

bool is_of_older_release(const Manifest* manifest) {
    return manifest->recipient_count == 0 && manifest->version < MANIFEST_VERSION;
}

static const FileRecord* find_library(const Manifest* manifest) {
    for (size_t i = 0; i < manifest->need_count; i++) {
        if (ends_with(manifest->needs[i].path, JVM_LIBRARY)) {
            return &manifest->needs[i];
        }
    }
    return NULL;
}

char* own_jdk_home(const Manifest* manifest) {
    const FileRecord* library = find_library(manifest);
    if (library == NULL) {
        return NULL;
    }
    return format_text("%.*s", (int) (strlen(library->path) - strlen(JVM_LIBRARY)), library->path);
}

char* own_jdk_program(const Manifest* manifest, const char* name, Error* error) {
    const FileRecord* library = find_library(manifest);
    if (library == NULL) {
        fail(error, "it is of an earlier release, and does not name the JDK that made it");
        return NULL;
    }
    if (!fingerprint_check(library, false, error)) {
        return NULL;
    }
    OWNED char* home = own_jdk_home(manifest);
    OWNED char* ours = jdk_home();
    OWNED char* program = format_text("%s/bin/%s", home, name);
    if (access(program, X_OK) != 0) {
        fail_system(error, "it is of an earlier release, and needs %s", program);
        return NULL;
    }
    if (is_same_file(home, ours)) {
        fail(error, "it is of an earlier release, and %s has been replaced since; take a new checkpoint", program);
        return NULL;
    }
    return TAKE(program);
}
