/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* jcrac export: checks an image, and describes it to the Java class Export, which writes the context. */

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "command_line.h"
#include "commands.h"
#include "crac_protocol.h"
#include "cracimage.h"
#include "host/carried.h"
#include "host/guards.h"
#include "host/host_check.h"
#include "host/own_jdk.h"
#include "image/image_writer.h"
#include "image/manifest.h"
#include "images/opening.h"
#include "images/secrets.h"
#include "inputs/comparison.h"
#include "inputs/input_files.h"
#include "inputs/inputs.h"
#include "java_part.h"
#include "jni.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_systems.h"
#include "util/proc_files.h"
#include "util/strings_list.h"

#define TEXT_METHOD "(" JAVA_STRING ")V"

typedef struct {
    const char *directory, *destination, *key_file, *format, *tag;
    Strings includes;
    bool allow_secrets;
} ExportOptions;

static bool add(jobject contents, const char* kind, const char* path, Error* error) {
    return java_call(error, contents, kind, TEXT_METHOD, java_string(path));
}

/* A journal passes for one too, and comes with its guard. */
static bool is_log(const char* recipe) {
    unsigned flags;
    return sscanf(recipe, "file %o", &flags) == 1 && (flags & O_APPEND);
}

static bool describe_code(jobject contents, const Manifest* manifest, Error* error) {
    for (size_t i = 0; i < manifest->need_count; i++) {
        if (!add(contents, "addNeeded", manifest->needs[i].path, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < manifest->code_count; i++) {
        if (!add(contents, "addCode", manifest->code[i].path, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < manifest->class_path_count; i++) {
        if (!add(contents, "addClassPath", manifest->class_path[i].target, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < manifest->link_count; i++) {
        if (!add(contents, "addLink", manifest->links[i].path, error)) {
            return false;
        }
    }
    return true;
}

static bool describe_data(jobject contents, const Manifest* manifest, Error* error) {
    for (size_t i = 0; i < manifest->opening_count; i++) {
        if (!add(contents, "addData", manifest->openings[i].path, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < manifest->guard_count; i++) {
        const Guard* guard = &manifest->guards[i];
        const char* method = guard_is_strict(guard->mode) ? "addWritten" : "addData";
        if (strcmp(guard->mode, GUARD_FREE) != 0 && !add(contents, method, guard->path, error)) {
            return false;
        }
    }
    /* A recipe ends with its path, if it has one. */
    for (size_t i = 0; i < manifest->descriptor_count; i++) {
        const char* recipe = manifest->descriptors[i].recipe;
        const char* path = strchr(recipe, '/');
        if (path != NULL && !add(contents, is_log(recipe) ? "addLog" : "addData", path, error)) {
            return false;
        }
    }
    for (size_t i = 0; i < manifest->carried_count; i++) {
        const Carried* file = &manifest->carried[i];
        if (!carried_is(file, "deleted") && !add(contents, "addCarried", file->path, error)) {
            return false;
        }
    }
    return true;
}

static const char* method_for(CracInput kind) {
    if (kind == CRAC_INPUT_LISTED) {
        return "addListed";
    }
    return kind == CRAC_INPUT_FOUND ? "addUnread" : "addData";
}

static bool describe_inputs(jobject contents, const Image* image, Error* error) {
    SCOPED(Inputs) inputs = { 0 };
    if (!inputs_read(&inputs, image, error)) {
        return false;
    }
    FOR_INPUTS(input, inputs_of_kinds(&inputs, CRAC_INPUT_READ, CRAC_INPUT_RENEWED_FILE)) {
        OWNED char* path = input_absolute_path(image_manifest(image)->cwd, input_name(&inputs, input));
        bool is_needed = input->digest != INPUT_MISSING && !input_is_resolver_file(path);
        if (is_needed && !add(contents, method_for(input->kind), path, error)) {
            return false;
        }
    }
    FOR_INPUTS(input, inputs_of_kinds(&inputs, CRAC_INPUT_VARIABLE, CRAC_INPUT_COPIED_VARIABLE)) {
        bool counts = input->kind == CRAC_INPUT_VARIABLE || inputs_find(&inputs, CRAC_INPUT_ALL_VARIABLES, NULL) != NULL
                      || inputs_find_related(&inputs, input_name(&inputs, input)) != NULL;
        if (counts && !input_matches(input, INPUT_MISSING)
            && !add(contents, "addVariable", input_name(&inputs, input), error)) {
            return false;
        }
    }
    return true;
}

static bool describe_ports(jobject contents, const Manifest* manifest, Error* error) {
    for (size_t i = 0; i < manifest->listener_count; i++) {
        const Listener* each = &manifest->listeners[i];
        if (!each->chosen
            && !java_call(error, contents, "addPort", "(" JAVA_STRING JAVA_STRING "II)V", java_string(each->kind),
                          java_string(each->address), (jint) each->port, (jint) each->asked)) {
            return false;
        }
    }
    return true;
}

/* Returns an ImageContents, or NULL. */
static jobject describe(const Image* image, Error* error) {
    const Manifest* manifest = image_manifest(image);
    OWNED char* jdk = own_jdk_home(manifest);
    if (jdk == NULL) {
        jdk = jdk_home();
    }
    OWNED char* directory = realpath(image_directory(image), NULL);
    OWNED char* text = manifest_format(image_stored_manifest(image));
    jobject contents = java_new(error, JAVA_PACKAGE "ImageContents",
                                "(" JAVA_STRING JAVA_STRING JAVA_STRING JAVA_STRING JAVA_STRING "Z)V",
                                java_string(directory), java_string(manifest->generation), java_string(text),
                                java_string(jdk), java_string(manifest->cwd != NULL ? manifest->cwd : "/"),
                                manifest->tool != NULL || manifest->command_count > 0);
    if (contents == NULL || !describe_code(contents, manifest, error) || !describe_data(contents, manifest, error)
        || !describe_inputs(contents, image, error) || !describe_ports(contents, manifest, error)) {
        return NULL;
    }
    return contents;
}

static bool find_includes(const Strings* given, Strings* absolute, Error* error) {
    OWNED char* here = get_current_dir_name();
    for (size_t i = 0; i < given->count; i++) {
        const char* path = given->items[i];
        if (access(path, R_OK) != 0) {
            return fail_system(error, "cannot include %s", path);
        }
        strings_add(absolute, "%s/%s", *path == '/' ? "" : here, path + (*path == '/'));
    }
    return true;
}

/* Returns the real path of the destination, or NULL. Only an archive has a tag. */
static char* make_place(const ExportOptions* options, Error* error) {
    OWNED char* directory = options->tag != NULL ? parent_path(options->destination) : copy_text(options->destination);
    if (options->tag == NULL && !image_make_directory(directory, error)) {
        error_wrap(error, "%s: %s", options->destination, error_text(error));
        return NULL;
    }
    char* place = realpath(directory, NULL);
    if (place == NULL) {
        fail_system(error, "cannot write to %s", options->destination);
    } else if (options->tag != NULL) {
        append_text(&place, "/%s", basename(options->destination));
    }
    return place;
}

static bool write_context(const Image* image, const ExportOptions* options, const Strings* includes, Error* error) {
    OWNED char* context = make_place(options, error);
    if (context == NULL) {
        return false;
    }
    OWNED char* key = image_is_sealed(image) ? realpath(options->key_file, NULL) : NULL;
    if (image_is_sealed(image) && key == NULL) {
        key = copy_text(options->key_file);
    }
    if (!java_start(error)) {
        return false;
    }
    jobject contents = describe(image, error);
    if (contents == NULL) {
        return false;
    }
    jobject export = java_new(
        error, JAVA_PACKAGE "Export", "(L" JAVA_PACKAGE "ImageContents;" JAVA_STRING JAVA_STRING "[" JAVA_STRING "II)V",
        contents, java_string(context), java_string(key), java_strings(includes), (jint) getuid(), (jint) getgid());
    if (export == NULL) {
        return false;
    }
    return java_call(error, export, "run", "(" JAVA_STRING JAVA_STRING JAVA_STRING ")V",
                     java_string(options->directory), java_string(options->destination), java_string(options->tag));
}

static bool export(Invocation* invocation, Error* error) {
    ExportOptions options = { .format = "context" };
    const Option table[] = {
        LIST_OPTION("include", &options.includes),
        TEXT_OPTION("format", &options.format),
        TEXT_OPTION("tag", &options.tag),
        TEXT_OPTION("key", &options.key_file),
        SWITCH_OPTION("allow-secrets", &options.allow_secrets),
        END_OF_OPTIONS,
    };
    if (!take_options(invocation, table, error)
        || !take_operand(invocation, "an image directory", &options.directory, error)) {
        return false;
    }
    options.destination = invocation->words[0];
    if (options.destination == NULL || *options.destination == '\0' || invocation->words[1] != NULL) {
        return fail_as(error, ERROR_USAGE, "export takes an image and one directory");
    }
    bool is_archive = strcmp(options.format, "oci") == 0;
    if (!is_archive && (strcmp(options.format, "context") != 0 || options.tag != NULL)) {
        return fail_as(error, ERROR_USAGE, "--format takes context or oci, and --tag goes with oci");
    }
    OWNED char* stem = allocated(strndup(basename(options.destination), strcspn(basename(options.destination), ".")));
    if (is_archive && options.tag == NULL) {
        options.tag = stem;
    }
    SCOPED(Image)* image = open_with_keys(options.directory, NULL, options.key_file, error);
    if (image == NULL || !check_key_is_needed(image, options.key_file, error)
        || !check_unlocked(invocation, image, error)) {
        return false;
    }
    SCOPED(Strings) includes = { 0 };
    if (!find_includes(&options.includes, &includes, error)
        || (!options.allow_secrets && !check_secrets(image, error))) {
        return false;
    }
    if (!host_verify(image, false, NULL, error)) {
        return false;
    }
    return write_context(image, &options, &includes, error);
}

const Command EXPORT_COMMAND = {
    .name = "export",
    .run = export,
    .help = "  export IMAGE DIRECTORY [--include PATH]... [--allow-secrets]\n"
            "      Write a container build context with the image and all that it needs.\n"
            "  export IMAGE FILE --format oci [--tag NAME] ...\n"
            "      Write the container image itself, as an archive that Podman, Docker and skopeo load.\n",
};
