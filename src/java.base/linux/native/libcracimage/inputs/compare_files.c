/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "inputs/comparison.h"
#include "inputs/differences.h"
#include "inputs/input_files.h"
#include "inputs/inputs.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/file_io.h"
#include "util/strings_list.h"

static uint64_t digest_of(const Inputs* inputs, const Input* input, const char* path) {
    struct stat status;
    if (input_is_resolver_file(path) && input->kind == CRAC_INPUT_READ) {
        return input_file_digest(inputs, path);
    }
    if (stat(path, &status) != 0) {
        return INPUT_MISSING;
    }
    if (input->digest <= INPUT_OUTDATED) {
        return INPUT_PRESENT;
    }
    if (input->alternative != INPUT_OUTDATED && input->alternative == input_file_stamp(inputs, &status)) {
        return input->digest;
    }
    return input->kind == CRAC_INPUT_LISTED ? input_listing_digest(inputs, path) : input_file_digest(inputs, path);
}

static const char* describe_change(const Input* input, uint64_t digest) {
    if (input->digest == INPUT_OUTDATED) {
        return "had changed between its reading and the checkpoint";
    }
    if (digest == INPUT_MISSING) {
        return "is missing, or cannot be read";
    }
    if (input->digest == INPUT_MISSING) {
        return "is new";
    }
    return input->kind == CRAC_INPUT_LISTED ? "has other entries" : "has changed";
}

/* A server with a temporary directory of its own clears that when it stops. */
static bool is_scratch(const Input* input, const char* path) {
    OWNED char* parent = allocated(strndup(path, (size_t) (strrchr(path, '/') - path)));
    return input->kind == CRAC_INPUT_WRITTEN && (ends_with(parent, "/tmp") || ends_with(parent, "/temp"));
}

/* Returns whether it is as it was. A callback would have to read it again by that name. */
static bool compare_at(const Comparison* comparison, const Input* input, const char* path, const char* name) {
    uint64_t digest = digest_of(comparison->inputs, input, path);
    if (digest == input->digest || (digest == INPUT_MISSING && is_scratch(input, path))) {
        return true;
    }
    const char* subject = input->kind == CRAC_INPUT_WRITTEN ? "the data file" : "the file";
    differences_add(comparison->differences, input->kind, name, path,
                    input->kind == CRAC_INPUT_LISTED ? "the directory" : subject, describe_change(input, digest),
                    input_reader(comparison->inputs, input));
    return false;
}

/* The part of an absolute path below a directory, or NULL. */
static const char* below(const char* path, const char* directory) {
    size_t length = strcmp(directory, "/") == 0 ? 0 : strlen(directory);
    return strncmp(path, directory, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

/*
 * A normal start would run in this process's directory, and read the files there. But a command that only names the
 * image may be typed anywhere, so of that one only a file counts which is there. The same goes for an absolute
 * path, which may or may not have been made from the working directory.
 */
static void compare_here(const Comparison* comparison, const Input* input, const char* here, bool is_whole) {
    const char* name = input_name(comparison->inputs, input);
    const char* relative = *name != '/' ? name : below(name, comparison->differences->directory);
    if (relative == NULL) {
        return;
    }
    OWNED char* path = input_absolute_path(here, relative);
    struct stat status;
    if ((relative == name && is_whole) || (stat(path, &status) == 0 && S_ISREG(status.st_mode))) {
        compare_at(comparison, input, path, relative == name && comparison->takes_directory ? name : path);
    }
}

void compare_files(const Comparison* comparison) {
    const char* directory = comparison->differences->directory;
    OWNED char* here = is_same_file(".", directory) ? NULL : getcwd(NULL, 0);
    bool moves = here != NULL && comparison->takes_directory;
    bool is_whole = command_is_whole(comparison) || moves;
    FOR_INPUTS(input, inputs_of_kinds(comparison->inputs, CRAC_INPUT_READ, CRAC_INPUT_WRITTEN)) {
        const char* name = input_name(comparison->inputs, input);
        OWNED char* path = input_absolute_path(directory, name);
        bool is_same = (moves && *name != '/') || compare_at(comparison, input, path, name);
        if (is_same && here != NULL) {
            compare_here(comparison, input, here, is_whole);
        }
    }
}
