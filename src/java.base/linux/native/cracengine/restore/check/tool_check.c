/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "crac_engine_options.h"
#include "crac_protocol.h"
#include "cracimage.h"
#include "host/own_jdk.h"
#include "inputs/inputs.h"
#include "inputs/tool_directory.h"
#include "inputs/tool_options.h"
#include "restore/check/tool_check.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/file_io.h"
#include "util/message.h"
#include "util/proc_files.h"
#include "util/strings_list.h"

void tool_hear_jcrac(Message* command) {
    if (getenv(CRAC_TOOL_IMAGE_VARIABLE) == NULL) {
        return;
    }
    if (getenv(CRAC_TOOL_KEY_VARIABLE) != NULL) {
        message_add(command, CRAC_KEY_OPTION, CRAC_ENGINE_OPTIONS "key_file=%s", getenv(CRAC_TOOL_KEY_VARIABLE));
    }
    if (getenv(CRAC_TOOL_PROOF_VARIABLE) != NULL) {
        message_add(command, CRAC_KEY_PROOF, "%s", getenv(CRAC_TOOL_PROOF_VARIABLE));
    }
    /* A JVM that the tool starts is not the tool. */
    unsetenv(CRAC_TOOL_IMAGE_VARIABLE);
    unsetenv(CRAC_TOOL_KEY_VARIABLE);
    unsetenv(CRAC_TOOL_PROOF_VARIABLE);
}

bool tool_is_meant(const Image* image, const Message* command, Error* error) {
    const Manifest* manifest = image_manifest(image);
    /* The class path tells two jars of one name apart. */
    if (manifest->tool == NULL
        || strcmp(basename(manifest->tool), basename(message_last(command, CRAC_KEY_MAIN, ""))) != 0) {
        return fail(error, "%s", "");
    }
    OWNED char* its = own_jdk_home(manifest);
    OWNED char* ours = jdk_home();
    if (its == NULL || !is_same_file(its, ours) || is_of_older_release(manifest)) {
        return fail(error, "it is of another JDK than %s", ours);
    }
    return true;
}

bool tool_is_being_proved(const Message* command) {
    return message_last(command, CRAC_KEY_PROOF, NULL) != NULL;
}

static bool has_terminal(void) {
    return isatty(STDIN_FILENO) || isatty(STDOUT_FILENO) || isatty(STDERR_FILENO);
}

static bool check_options(const Manifest* manifest, const Message* command, Error* error) {
    SCOPED(Strings) words = message_all(command, CRAC_KEY_ARG);
    bool is_proved = false;
    for (const ProvedOptions* proved = manifest->proved; proved < manifest->proved + manifest->proved_count; proved++) {
        if (tool_options_fit(proved->pattern, &words)) {
            is_proved = true;
            if (proved->on_terminal || !has_terminal()) {
                return true;
            }
        }
    }
    if (is_proved) {
        return fail(error, "it has not been proved to do on a terminal what a normal run does there");
    }
    return fail(error, "it has not been proved for these options; jcrac check does that");
}

bool tool_check_run(const Manifest* manifest, const Inputs* inputs, const Message* command, Error* error) {
    if (!check_options(manifest, command, error)) {
        return false;
    }
    if (is_same_file(".", manifest->cwd)) {
        OWNED char* stale = tool_directory_find_stale(inputs, manifest);
        return stale == NULL || fail(error, "%s has changed, and the tool may have kept it from its warm-up", stale);
    }
    OWNED char* tie = tool_directory_tie(inputs, manifest);
    if (tie != NULL) {
        return fail(error, "it serves only the directory %s, since %s", manifest->cwd, tie);
    }
    return true;
}

static void report(const Message* command, const Message* fields) {
    SCOPED_FD fd = open(message_last(command, CRAC_KEY_PROOF, ""), O_WRONLY | O_APPEND | O_CLOEXEC);
    char* text = NULL;
    size_t size = 0;
    FILE* out = allocated(open_memstream(&text, &size));
    for (size_t i = 0; i < fields->fields.count; i++) {
        fprintf(out, "%s%c", fields->fields.items[i], '\0');
    }
    fclose(out);
    /* If that fails, jcrac finds no report. */
    if (write(fd, text, size) < 0) {
        perror("Warning: cannot report to jcrac");
    }
    free(text);
}

void tool_begin_run(const Manifest* manifest, Message* command) {
    if (has_terminal()) {
        message_add(command, CRAC_KEY_TERMINAL, "true");
    }
    for (size_t i = 0; i < manifest->kept_hook_count; i++) {
        message_add(command, CRAC_KEY_KEPT_HOOK, "%s", manifest->kept_hooks[i].text);
    }
    if (tool_is_being_proved(command)) {
        SCOPED(Message) fields = { 0 };
        const char* word;
        for (size_t i = 0; (word = message_next(command, CRAC_KEY_ARG, &i)) != NULL;) {
            message_add(&fields, CRAC_KEY_ARG, "%s", word);
        }
        message_add(&fields, CRAC_KEY_PID, "%d", getpid());
        report(command, &fields);
    }
}

void tool_explain_normal_run(const Message* command, const char* cause) {
    if (cause == NULL) {
        return;
    }
    if (tool_is_being_proved(command)) {
        SCOPED(Message) fields = { 0 };
        message_add(&fields, CRAC_KEY_CAUSE, "%s", cause);
        report(command, &fields);
    } else if (isatty(STDERR_FILENO)) {
        fprintf(stderr, "This is a normal run, and %s\n", cause);
    }
}
