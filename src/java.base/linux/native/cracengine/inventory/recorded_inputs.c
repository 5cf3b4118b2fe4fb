/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "image/image_layout.h"
#include "image/image_writer.h"
#include "inputs/comparison.h"
#include "inputs/inputs.h"
#include "inputs/locale_and_zone.h"
#include "inputs/platform_names.h"
#include "inventory/inventory.h"
#include "inventory/recorded_files.h"
#include "inventory/recorded_inputs.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/message.h"
#include "util/path_set.h"
#include "util/proc_files.h"
#include "util/strings_list.h"

/* Variables as NAME=VALUE, to be found by their names. */
typedef struct {
    Strings variables;
    PathSet names;
} Environment;

typedef struct {
    Inputs inputs;
    KnownFiles files;
    Environment own;
    /*
     * What the command that started the JVM was given. Under jcrac build that may be a script, which would set its own
     * variables again in a normal start. So a restore may have a variable as either has it.
     */
    Environment outer;
    PathSet recorded; /* variables */
    PathSet services;
    char* walker; /* NULL if nothing has walked through the environment */
} Recording;

static void Recording_cleanup(Recording* recording) {
    Inputs_cleanup(&recording->inputs);
    KnownFiles_cleanup(&recording->files);
    Strings_cleanup(&recording->own.variables);
    PathSet_cleanup(&recording->own.names);
    Strings_cleanup(&recording->outer.variables);
    PathSet_cleanup(&recording->outer.names);
    PathSet_cleanup(&recording->recorded);
    PathSet_cleanup(&recording->services);
    free(recording->walker);
}

static char* name_of(const char* variable) {
    return allocated(strndup(variable, strcspn(variable, "=")));
}

static void environment_add(Environment* environment, const char* variable) {
    if (strchr(variable, '=') != NULL) {
        OWNED char* name = name_of(variable);
        path_set_add(&environment->names, name, environment->variables.count);
        strings_add(&environment->variables, "%s", variable);
    }
}

static const char* environment_find(const Environment* environment, const char* name) {
    long index = path_set_find(&environment->names, name);
    return index >= 0 ? environment->variables.items[index] : NULL;
}

static void read_environments(Recording* recording) {
    const char* builder = getenv(CRAC_BUILDER_VARIABLE);
    SCOPED(Strings) builders = { 0 };
    const bool has_builder = builder != NULL && proc_environment(atoi(builder), &builders);
    for (size_t i = 0; i < builders.count; i++) {
        environment_add(&recording->outer, builders.items[i]);
    }
    for (char** own = environ; *own != NULL; own++) {
        environment_add(&recording->own, *own);
        if (!has_builder) {
            environment_add(&recording->outer, *own);
        }
    }
}

/* A walk that takes no value leaves none of it in the image, not even a hash. */
static uint64_t digest_of_variable(const Inputs* inputs, CracInput kind, const char* variable) {
    if (variable == NULL) {
        return INPUT_MISSING;
    }
    return kind == CRAC_INPUT_SEEN_VARIABLE ? INPUT_PRESENT : inputs_digest(inputs, strchr(variable, '=') + 1);
}

static void add_variable(Recording* recording, CracInput kind, const char* name, const char* reader) {
    const char* own = environment_find(&recording->own, name);
    const char* outer = environment_find(&recording->outer, name);
    bool counts =
        kind == CRAC_INPUT_VARIABLE ? !is_place_variable(name) : !is_platform_variable(name, &recording->services);
    if (counts && path_set_find(&recording->recorded, name) < 0) {
        Inputs* inputs = &recording->inputs;
        path_set_add(&recording->recorded, name, 0);
        inputs_add(inputs, kind, name, reader, digest_of_variable(inputs, kind, own),
                   digest_of_variable(inputs, kind, outer));
    }
}

static void add_seen_variables(Recording* recording, const Environment* environment) {
    for (size_t i = 0; recording->walker != NULL && i < environment->variables.count; i++) {
        OWNED char* name = name_of(environment->variables.items[i]);
        add_variable(recording, CRAC_INPUT_SEEN_VARIABLE, name, recording->walker);
    }
}

static bool is_from_variable(const Recording* recording, const char* option) {
    const char* const names[] = { "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS" };
    for (size_t i = 0; i < COUNT(names); i++) {
        const char* variable = environment_find(&recording->outer, names[i]);
        for (const char* at = variable; at != NULL && (at = strstr(at + 1, option)) != NULL;) {
            bool is_word =
                strchr("= \t\n'\"", at[-1]) != NULL && strchr("=:0123456789 \t\n'\"", at[strlen(option)]) != NULL;
            if (is_word) {
                return true;
            }
        }
    }
    return false;
}

static void add_setting(Recording* recording, CracInput kind, const char* name, const char* reader, const char* value) {
    Inputs* inputs = &recording->inputs;
    uint64_t digest = inputs_digest(inputs, value);
    if (kind == CRAC_INPUT_OPTION) {
        OWNED char* option = option_name(value);
        inputs_add(inputs, kind, option, reader, digest, is_from_variable(recording, option) ? INPUT_PRESENT : digest);
    } else if (kind == CRAC_INPUT_LOCALE || kind == CRAC_INPUT_ENCODING) {
        digest = kind == CRAC_INPUT_LOCALE ? locale_digest(inputs, value) : digest;
        inputs_add(inputs, kind, name, reader, digest, locale_source_digest(inputs));
    } else if (kind == CRAC_INPUT_ZONE || kind == CRAC_INPUT_RENEWED_ZONE) {
        OWNED char* source = zone_of_process();
        inputs_add(inputs, kind, name, reader, zone_digest(inputs, value), zone_digest(inputs, source));
    } else {
        inputs_add(inputs, kind, name, reader, digest, digest);
    }
}

/* Moves the position past the input's value. */
static void add_field(Recording* recording, const char* field, const Message* request, size_t* position) {
    int kind = 0, has_value = 0;
    long millis = 0;
    OWNED char* reader = allocate(strlen(field) + 1);
    sscanf(field, CRAC_INPUT_FORMAT, &kind, &has_value, &millis, reader);
    const char* name = crac_text_after(field, CRAC_INPUT_FORMAT);
    const char* value = has_value ? message_next(request, CRAC_KEY_VALUE, position) : NULL;
    if (kind == CRAC_INPUT_VARIABLE || kind == CRAC_INPUT_COPIED_VARIABLE) {
        add_variable(recording, kind, name, reader);
    } else if (input_kind_is_path(kind)) {
        recorded_files_add(&recording->inputs, &recording->files, kind, name, reader, millis);
    } else {
        add_setting(recording, kind, name, reader, value);
    }
    if (kind == CRAC_INPUT_ALL_VARIABLES || (kind == CRAC_INPUT_LIKE_VARIABLES && recording->walker == NULL)) {
        free(recording->walker);
        recording->walker = TAKE(reader);
    }
}

bool recorded_inputs_write(const Inventory* inventory, const ImageWriter* writer, Error* error) {
    const Message* request = inventory->request;
    if (message_last(request, CRAC_KEY_INPUT, NULL) == NULL) {
        return true;
    }
    SCOPED(Recording) recording = { 0 };
    if (!inputs_begin(&recording.inputs, error)) {
        return false;
    }
    read_environments(&recording);
    find_services(&recording.services, environ);
    known_files_find(&recording.files, inventory, message_last(request, CRAC_KEY_DIRECTORY, ""));
    /* With these a normal start would load other libraries than the image has. */
    add_variable(&recording, CRAC_INPUT_VARIABLE, "LD_LIBRARY_PATH", "the dynamic linker");
    add_variable(&recording, CRAC_INPUT_VARIABLE, "LD_PRELOAD", "the dynamic linker");
    const char* field;
    for (size_t i = 0; (field = message_next(request, CRAC_KEY_INPUT, &i)) != NULL;) {
        add_field(&recording, field, request, &i);
    }
    add_seen_variables(&recording, &recording.own);
    add_seen_variables(&recording, &recording.outer);
    SCOPED_FD part = image_create_part(writer, INPUTS_NAME, error);
    return part >= 0 && inputs_write(&recording.inputs, part, error);
}
