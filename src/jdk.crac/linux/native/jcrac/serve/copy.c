/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "crac_engine_options.h"
#include "crac_protocol.h"
#include "images/opening.h"
#include "process/children.h"
#include "process/lifeline.h"
#include "serve/copy.h"
#include "serve/ports.h"
#include "serve/state.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/message.h"
#include "util/option_words.h"
#include "util/strings_list.h"

static char* checkpoint_option(const char* path) {
    char* option = copy_text("-XX:CRaCCheckpointTo=");
    for (; *path != '\0'; path++) {
        append_text(&option, *path == '%' ? "%c%%" : "%c", *path);
    }
    return option;
}

static Strings copys_options(const Origin* origin, bool is_trial) {
    const State* state = &origin->state;
    bool is_from_state = state->generation != NULL;
    Strings words = { 0 };
    strings_add(&words, "-XX:+CRaCExitOnRestoreFailure");
    if (is_from_state ? state->has_sealed_image : origin->is_sealed) {
        *APPEND(words.items, words.count) = key_option(origin->options->key_file);
    }
    if (is_trial) {
        strings_add(&words, CRAC_ENGINE_OPTIONS "dry_run");
    }
    if (state->path != NULL) {
        *APPEND(words.items, words.count) = checkpoint_option(state->path);
        strings_add(&words, "-XX:CRaCImageLabels=%s", state->origin);
    }
    if (state->recipient != NULL) {
        strings_add(&words, CRAC_ENGINE_OPTIONS "encrypt_to=none,encrypt_to=%s", state->recipient);
    }
    /* Nobody signs a private state, and nobody else can write it. */
    const char* const left_out[] = { is_from_state ? "trust" : NULL, NULL };
    for (char** word = origin->options->java_options.items; *word != NULL; word++) {
        *APPEND(words.items, words.count) = engine_options_without(*word, left_out);
    }
    return words;
}

_Noreturn static void become_copy(const Origin* origin, int socket, bool is_trial) {
    /* A terminal's signals are for serve, which ends the copy in its own way. */
    setsid();
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGTERM, SIG_DFL);

    Message message = { 0 };
    message_add(&message, CRAC_KEY_SERVE, "%d", ports_pass(&origin->ports, socket));
    if (origin->state.is_own) {
        message_add(&message, CRAC_KEY_CONTINUES, "true");
    }
    Strings words = copys_options(origin, is_trial);
    const char* image = origin->state.generation != NULL ? origin->state.path : origin->options->image;
    SCOPED(Error) error = { 0 };
    become_restore(image, strings_to_vector(&words), &message, &error);
    fprintf(stderr, "jcrac: %s\n", error_text(&error));
    _exit(1);
}

static bool start(Copy* copy, const Origin* origin, bool is_trial, Error* error) {
    int ends[2];
    *copy = (Copy){ .started = now_millis(), .socket = -1 };
    if (!lifeline_open(&copy->lifeline, error)) {
        return false;
    }
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0) {
        copy->pid = fork();
        if (copy->pid == 0) {
            lifeline_tie(&copy->lifeline, getpid(), IGNORE_ERROR);
            become_copy(origin, ends[1], is_trial);
        }
        copy->socket = ends[0];
        close(ends[1]);
    }
    if (copy->pid <= 0) {
        fail_system(error, "cannot start a process");
        copy_forget(copy);
        return false;
    }
    copy->phase = COPY_WAKING;
    return true;
}

bool copy_start(Copy* copy, const Origin* origin, Error* error) {
    return start(copy, origin, false, error);
}

void copy_forget(Copy* copy) {
    close(copy->socket);
    lifeline_cut(&copy->lifeline);
    copy->phase = COPY_NONE;
}

bool copy_try(const Origin* origin, Error* error) {
    Copy copy;
    int status = 0;
    for (char** option = origin->options->java_options.items; *option != NULL; option++) {
        if (strcmp(*option, "-XX:+CRaCIgnoreRestoreIfUnavailable") == 0) {
            return true;
        }
    }
    if (!start(&copy, origin, true, error)) {
        return false;
    }
    child_ended(copy.pid, true, &status);
    copy_forget(&copy);
    if (status != 0) {
        return fail(error, "no copy can be restored");
    }
    return true;
}
