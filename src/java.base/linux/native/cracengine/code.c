/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>

#include "code.h"
#include "cracimage.h"

#define CLASS_PATH_OPTION "-Djava.class.path="

/* Each field with the key is followed by one with its target. */
static void add_links(const Message* request, CracKey key, Link** links, size_t* count) {
    const char* path;
    for (size_t i = 0; (path = message_next(request, key, &i)) != NULL; ) {
        const char* target = message_next(request, CRAC_KEY_TARGET, &i);
        *APPEND(*links, *count) = (Link) { format_text("%s", target), format_text("%s", path) };
    }
}

bool code_add(Inventory* inventory) {
    Manifest* manifest = inventory->manifest;
    manifest->class_path_variable = getenv("CLASSPATH");
    add_links(inventory->request, CRAC_KEY_CLASS_PATH, &manifest->class_path, &manifest->class_path_count);
    add_links(inventory->request, CRAC_KEY_LINK, &manifest->links, &manifest->link_count);
    const char* path;
    for (size_t i = 0; (path = message_next(inventory->request, CRAC_KEY_CODE, &i)) != NULL; ) {
        if (path_set_find(&inventory->needed, path) < 0 && is_stored_file(path)
                && !fingerprint_take(APPEND(manifest->code, manifest->code_count), path)) {
            return false;
        }
    }
    return true;
}

/* Counts the records at or below the original. Returns whether the copy has the same files. */
static bool has_same_files(const FileRecord* files, size_t count, const char* original, const char* copy, size_t* found) {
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
    return real != NULL && has_same_files(manifest->code, manifest->code_count, entry->target, real, &found)
        && (found > 0 || has_same_files(manifest->needs, manifest->need_count, entry->target, real, &found)) && found > 0;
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
    const char* variable = getenv("CLASSPATH");
    size_t first = 0;
    return message_next_option(command, CLASS_PATH_OPTION, &first) == given
        && (*typed == '\0' ? strcmp(given, ".") == 0
                           : variable != NULL && manifest->class_path_variable != NULL && strcmp(typed, variable) == 0
                             && strcmp(variable, manifest->class_path_variable) == 0);
}

bool code_check_class_path(const Manifest* manifest, const Message* command) {
    const char* given = message_last_option(command, CLASS_PATH_OPTION, NULL);
    const char* typed = message_last(command, CRAC_KEY_TYPED_CLASS_PATH, "");
    /* The CLASSPATH of a tool's caller is for the tool to read. */
    if (given == NULL || manifest->version < 2 || strcmp(message_last(command, CRAC_KEY_MAIN, ""), CRAC_TOOL_MAIN) == 0
            || is_only_default(manifest, command, given, typed)) {
        return true;
    }
    /* A wildcard lists its jars in no particular order. */
    bool ordered = strchr(typed, '*') == NULL;
    size_t count = 0, total = manifest->class_path_count;
    for (char *rest = format_text("%s", given), *entry; (entry = strsep(&rest, ":")) != NULL; count++) {
        if (count == total || !is_among(manifest, ordered ? count : 0, ordered ? count + 1 : total, entry)) {
            return problem("the class path has %s, where that of the image has %s; a copy cannot run other code than "
                           "its image has, so take a new checkpoint, or restore without -cp, -jar and CLASSPATH",
                           entry, count < total ? manifest->class_path[count].target : "nothing");
        }
    }
    return count == total
        || problem("the class path lacks %s, which the image runs; take a new checkpoint, or restore without -cp, -jar "
                   "and CLASSPATH", manifest->class_path[count].target);
}
