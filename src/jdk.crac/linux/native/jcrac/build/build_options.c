/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <string.h>

#include "build/build_options.h"
#include "command_line.h"
#include "images/packing.h"
#include "util/error.h"
#include "util/strings_list.h"

#define MAX_RUNS 100

static bool check(const BuildOptions* options, char** more, Error* error) {
    if (options->command == NULL) {
        return fail_as(error, ERROR_USAGE, "build needs a command after --, such as java -jar app.jar");
    }
    if (*more != NULL) {
        return fail_as(error, ERROR_USAGE,
                       "build takes one directory, and not also '%s'; a --warm command needs quotes", *more);
    }
    bool has_requests = options->urls.count > 0 || options->requests != NULL;
    if (options->tool && (has_requests || options->warm != NULL)) {
        return fail_as(error, ERROR_USAGE, "--tool goes with none of --url, --requests and --warm");
    }
    if (!options->tool && !has_requests) {
        return fail_as(error, ERROR_USAGE, "build needs --url or --requests for a server, or --tool");
    }
    if (!options->tool && (options->runs != 1 || options->method != NULL)) {
        return fail_as(error, ERROR_USAGE, "%s needs --tool", options->runs != 1 ? "--runs" : "--method");
    }
    if (options->rehearse && (options->tool || options->no_trial || options->warm_seconds < 2)) {
        return fail_as(error, ERROR_USAGE, "--rehearse needs a server, no --no-trial, and --warm-seconds of 2 or more");
    }
    for (char** word = options->command; options->tool && *word != NULL; word++) {
        if (starts_with(*word, "/dev/fd/")) {
            return fail_as(error, ERROR_USAGE, "the tool runs several times, so its sample must be a file, and not %s",
                           *word);
        }
    }
    if (options->method != NULL && strchr(options->method, '.') == NULL) {
        return fail_as(error, ERROR_USAGE, "--method takes a class and a method, such as org.example.Main.run");
    }
    return true;
}

bool build_options_take(BuildOptions* options, Invocation* invocation, Error* error) {
    *options = (BuildOptions){
        .warm_seconds = 60, .timeout_seconds = DEFAULT_TIMEOUT_SECONDS, .runs = 1, .packing = DEFAULT_PACKING
    };
    const Option table[] = {
        LIST_OPTION("url", &options->urls),
        PATH_OPTION("requests", &options->requests, "a file"),
        SWITCH_OPTION("no-trial", &options->no_trial),
        SWITCH_OPTION("rehearse", &options->rehearse),
        TEXT_OPTION("warm", &options->warm),
        NUMBER_OPTION("warm-seconds", &options->warm_seconds, 0, MAX_SECONDS),
        NUMBER_OPTION("timeout", &options->timeout_seconds, 1, MAX_SECONDS),
        SWITCH_OPTION("tool", &options->tool),
        NUMBER_OPTION("runs", &options->runs, 1, MAX_RUNS),
        PATH_OPTION("method", &options->method, "a class and a method"),
        SWITCH_OPTION("json", &invocation->wants_json),
        SWITCH_OPTION("pack", &options->packing.is_chosen),
        COMPRESSION_OPTION(&options->packing),
        CHUNK_SIZE_OPTION(&options->packing),
        SWITCH_OPTION("verbose", &options->verbose),
        END_OF_OPTIONS,
    };
    options->command = split_off_command(invocation);
    if (!take_options(invocation, table, error)) {
        if (options->command == NULL) {
            error_wrap(error, "%s; put -- before the command", error_text(error));
        }
        return false;
    }
    if (!take_operand(invocation, "an image directory", &options->directory, error)) {
        return false;
    }
    /* --url may be followed by several. */
    char** more = invocation->words;
    while (*more != NULL && options->urls.count > 0 && strstr(*more, "://") != NULL) {
        strings_add(&options->urls, "%s", *more++);
    }
    return check(options, more, error);
}
