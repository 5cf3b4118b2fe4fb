/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <unistd.h>

#include "command_line.h"
#include "commands.h"
#include "crac_protocol.h"
#include "cracimage.h"
#include "host/host_check.h"
#include "host/own_jdk.h"
#include "image/image_verify.h"
#include "image/manifest.h"
#include "image/page_names.h"
#include "images/opening.h"
#include "inputs/comparison.h"
#include "inputs/differences.h"
#include "inputs/inputs.h"
#include "pages/page_stream.h"
#include "platform/cpu_features.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/message.h"
#include "util/progress.h"
#include "util/strings_list.h"

static uint64_t bytes_to_read(const Image* image) {
    const Manifest* manifest = image_manifest(image);
    uint64_t total = 0;
    for (size_t i = 0; i < manifest->part_count; i++) {
        const FileRecord* part = &manifest->parts[i];
        total += part->size;
        if (is_packed_name(part->path)) {
            SCOPED(PageSource)* packed = image_open_pages(image, part, IGNORE_ERROR);
            total += packed != NULL ? packed->size : 0;
        }
    }
    for (size_t i = 0; i < manifest->need_count; i++) {
        total += manifest->needs[i].size;
    }
    return total;
}

/* This runs no program that the image names. Of an older one it can tell only whether the CPU lacks a feature. */
static bool check_jvm(const Manifest* manifest, Error* error) {
    if (!is_of_older_release(manifest)) {
        return cpu_features_check(manifest->cpu_features, false, error);
    }
    OWNED char* java = own_jdk_program(manifest, "java", error);
    if (java == NULL) {
        return false;
    }
    return cpu_features_are_present(manifest->cpu_features, error);
}

static bool fits_host(const Image* image, Error* error) {
    const Manifest* manifest = image_manifest(image);
    SCOPED(Strings) warnings = { 0 };
    if (!manifest_check_machine(manifest, error) || !host_verify(image, true, &warnings, error)
        || !check_jvm(manifest, error)) {
        return false;
    }
    strings_warn(&warnings);
    if (manifest->keep_pids && geteuid() != 0) {
        return fail(error, "it keeps its pids, which needs root");
    }
    return true;
}

/* As for a restore command that has no other option than those patterns. */
static bool has_same_inputs(const Image* image, const Strings* may_change, Error* error) {
    SCOPED(Message) command = { 0 };
    for (size_t i = 0; i < may_change->count; i++) {
        message_add(&command, CRAC_KEY_OPTION, CRAC_MAY_CHANGE_OPTION "%s", may_change->items[i]);
    }
    SCOPED(Inputs) inputs = { 0 };
    if (!check_age(image_manifest(image), &command, error) || !inputs_read(&inputs, image, error)) {
        return false;
    }
    SCOPED(Differences) differences = { 0 };
    compare_inputs(&(Comparison){
        .inputs = &inputs, .manifest = image_manifest(image), .command = &command, .differences = &differences });
    if (differences.count == 0) {
        return true;
    }
    bool has_callbacks = inputs_find(&inputs, CRAC_INPUT_RESOURCES, NULL) != NULL;
    const char* opening =
        has_callbacks ? OTHER_SETTINGS ". Its callbacks would have to read these again" : OTHER_SETTINGS;
    OWNED char* text = differences_explain(&differences, opening, false);
    return fail(error, "%s", text);
}

static bool check_all(const Image* image, const Strings* may_change, Error* error) {
    if (!image_verify(image, error)) {
        return false;
    }
    if (!image_is_locked(image) && (!fits_host(image, error) || !has_same_inputs(image, may_change, error))) {
        return error_wrap(error, "the image is whole, but this host cannot restore it: %s", error_text(error));
    }
    return true;
}

static void report(const Image* image) {
    const Manifest* manifest = image_manifest(image);
    if (image_is_locked(image)) {
        printf("%s is whole. It is sealed, so only with --key can its content and this host be checked.\n",
               image_directory(image));
        return;
    }
    printf("%s is whole, and this host has the CPU features and the %zu files that it needs.\n", image_directory(image),
           manifest->need_count);
    if (manifest->keep_pids) {
        printf("It keeps its pids, so its restore needs root.\n");
    }
}

static bool verify(Invocation* invocation, Error* error) {
    const char* directory;
    const char* key_file = NULL;
    SCOPED(Strings) trusted = { 0 };
    SCOPED(Strings) may_change = { 0 };
    const Option options[] = {
        TEXT_OPTION("key", &key_file),
        LIST_OPTION("trust", &trusted),
        LIST_OPTION("may-change", &may_change),
        END_OF_OPTIONS,
    };
    if (!take_options(invocation, options, error) || !take_image(invocation, &directory, error)) {
        return false;
    }
    SCOPED(Image)* image = open_with_keys(directory, &trusted, key_file, error);
    if (image == NULL || !check_key_is_needed(image, key_file, error)) {
        return false;
    }
    progress_begin("Verifying", bytes_to_read(image));
    bool is_good = check_all(image, &may_change, error);
    progress_end();
    if (!is_good) {
        return false;
    }
    if (trusted.count > 0) {
        printf("A trusted key has signed all of it.\n");
    }
    report(image);
    return true;
}

const Command VERIFY_COMMAND = {
    .name = "verify",
    .run = verify,
    .help = "  verify IMAGE [--may-change NAME,...]\n"
            "      Check every byte, and whether this host and environment can restore it.\n",
};
