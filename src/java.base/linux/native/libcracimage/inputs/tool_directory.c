/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <string.h>

#include "crac_protocol.h"
#include "image/manifest.h"
#include "inputs/input_files.h"
#include "inputs/inputs.h"
#include "inputs/tool_directory.h"
#include "util/allocation.h"
#include "util/cleanup.h"

bool tool_is_within(const char* path, const char* directory) {
    size_t length = strlen(directory);
    return strncmp(path, directory, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

/* A class loader looks for resources in each directory of the class path. */
static bool is_of_class_path(const Input* input, const char* path, const Manifest* manifest) {
    for (const Link* entry = manifest->class_path; entry < manifest->class_path + manifest->class_path_count; entry++) {
        bool is_sample = tool_is_within(manifest->cwd, entry->target);
        if (tool_is_within(path, entry->target)
            && (!is_sample || input->kind == CRAC_INPUT_FOUND || strstr(path, "/META-INF/") != NULL)) {
            return true;
        }
    }
    return false;
}

char* tool_directory_tie(const Inputs* inputs, const Manifest* manifest) {
    const Input* sign = inputs_find(inputs, CRAC_INPUT_DIRECTORY, NULL);
    if (sign != NULL) {
        return copy_text(input_name(inputs, sign));
    }
    FOR_INPUTS(input, inputs_of_kinds(inputs, CRAC_INPUT_READ, CRAC_INPUT_WRITTEN)) {
        const char* path = input_name(inputs, input);
        if (tool_is_within(path, manifest->cwd) && !is_of_class_path(input, path, manifest)) {
            return format_text("%s has used %s only once", input_reader(inputs, input), path);
        }
    }
    return NULL;
}

char* tool_directory_find_stale(const Inputs* inputs, const Manifest* manifest) {
    FOR_INPUTS(input, inputs_of_kind(inputs, CRAC_INPUT_RENEWED_FILE)) {
        OWNED char* path = input_absolute_path(manifest->cwd, input_name(inputs, input));
        if (tool_is_within(path, manifest->cwd) && !input_matches(input, input_file_digest(inputs, path))) {
            return TAKE(path);
        }
    }
    return NULL;
}
