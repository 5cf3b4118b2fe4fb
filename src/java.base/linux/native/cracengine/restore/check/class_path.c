/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>

#include "crac_protocol.h"
#include "host/fingerprint.h"
#include "image/manifest.h"
#include "restore/check/class_path.h"
#include "util/allocation.h"
#include "util/error.h"
#include "util/message.h"

#define CLASS_PATH_OPTION "-Djava.class.path="

/* Counts the records at or below the original. Returns whether the copy has the same files. */
static bool has_same_files(const FileRecord* files, size_t count, const char* original, const char* copy,
                           size_t* found) {
    size_t length = strlen(original);
    for (const FileRecord* file = files; file < files + count; file++) {
        if (strncmp(file->path, original, length) == 0 && (file->path[length] == '\0' || file->path[length] == '/')) {
            (*found)++;
            if (!fingerprint_fits(file, format_text("%s%s", copy, file->path + length))) {
                return false;
            }
        }
    }
    return true;
}

static bool is_same_entry(const Link* entry, const char* given, const char* real) {
    /* A copy has the image's working directory, where a relative entry may well exist. */
    return real != NULL ? strcmp(real, entry->target) == 0 : strcmp(given, entry->path) == 0;
}

static bool is_copy_of_entry(const Manifest* manifest, const Link* entry, const char* real) {
    size_t found = 0;
    if (real == NULL || !has_same_files(manifest->code, manifest->code_count, entry->target, real, &found)) {
        return false;
    }
    if (found == 0 && !has_same_files(manifest->needs, manifest->need_count, entry->target, real, &found)) {
        return false;
    }
    return found > 0;
}

static bool is_among(const Manifest* manifest, size_t first, size_t end, const char* given) {
    const char* real = realpath(*given != '\0' ? given : ".", NULL);
    for (size_t i = first; i < end; i++) {
        if (is_same_entry(&manifest->class_path[i], given, real)) {
            return true;
        }
    }
    for (size_t i = first; i < end; i++) {
        if (is_copy_of_entry(manifest, &manifest->class_path[i], real)) {
            return true;
        }
    }
    return false;
}

/* The launcher's own option comes from CLASSPATH, or is made up, unless the command gives a class path. */
static bool is_only_default(const Manifest* manifest, const Message* command, const char* given, const char* typed) {
    size_t first = 0;
    if (message_next_option(command, CLASS_PATH_OPTION, &first) != given) {
        return false;
    }
    if (*typed == '\0') {
        return strcmp(given, ".") == 0;
    }
    const char* variable = getenv("CLASSPATH");
    if (variable == NULL || manifest->class_path_variable == NULL) {
        return false;
    }
    return strcmp(typed, variable) == 0 && strcmp(variable, manifest->class_path_variable) == 0;
}

bool class_path_check(const Manifest* manifest, const Message* command, Error* error) {
    const char* given = message_last_option(command, CLASS_PATH_OPTION, NULL);
    const char* typed = message_last(command, CRAC_KEY_TYPED_CLASS_PATH, "");
    /* The CLASSPATH of a tool's caller is for the tool to read. */
    if (given == NULL || strcmp(message_last(command, CRAC_KEY_MAIN, ""), CRAC_TOOL_MAIN) == 0
        || is_only_default(manifest, command, given, typed)) {
        return true;
    }
    /* A wildcard lists its jars in no particular order. */
    bool ordered = strchr(typed, '*') == NULL;
    size_t count = 0, total = manifest->class_path_count;
    for (char *rest = copy_text(given), *entry; (entry = strsep(&rest, ":")) != NULL; count++) {
        if (count == total || !is_among(manifest, ordered ? count : 0, ordered ? count + 1 : total, entry)) {
            return fail(error,
                        "the class path has %s, where that of the image has %s; a copy cannot run other code than "
                        "its image has, so take a new checkpoint, or restore without -cp, -jar and CLASSPATH",
                        entry, count < total ? manifest->class_path[count].target : "nothing");
        }
    }
    if (count != total) {
        return fail(
            error,
            "the class path lacks %s, which the image runs; take a new checkpoint, or restore without -cp, -jar "
            "and CLASSPATH",
            manifest->class_path[count].target);
    }
    return true;
}
