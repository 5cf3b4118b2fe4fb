/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "children.h"
#include "clock.h"
#include "copy.h"
#include "crac_engine_options.h"

static char* checkpoint_option(const char* path) {
    char* option = "-XX:CRaCCheckpointTo=";
    for (; *path != '\0'; path++) {
        option = format_text(*path == '%' ? "%s%c%%" : "%s%c", option, *path);
    }
    return option;
}

/* Nobody signs a private state, and nobody else can write it. */
static char* without_trust(char* word) {
    if (strstr(word, ENGINE_OPTIONS) != word) {
        return word;
    }
    char* kept = ENGINE_OPTIONS;
    const char* list = word + strlen(ENGINE_OPTIONS);
    for (CracOption option; crac_next_option(&list, &option); ) {
        if (!crac_option_is(&option, "trust")) {
            kept = format_text("%s%.*s%s%.*s,", kept, option.name_length, option.name, option.value != NULL ? "=" : "",
                               option.value_length, option.value != NULL ? option.value : "");
        }
    }
    return kept;
}

_Noreturn static void become_copy(const Origin* origin, int socket, bool is_trial) {
    const State* state = &origin->state;
    char** options = NULL;
    size_t count = 0;
    *APPEND(options, count) = "-XX:+CRaCExitOnRestoreFailure";
    bool is_from_state = state->generation != NULL;
    if (is_from_state ? state->has_sealed_image : origin->is_sealed) {
        *APPEND(options, count) = key_option(origin->request->key_file);
    }
    if (is_trial) {
        *APPEND(options, count) = "-XX:CRaCEngineOptions=dry_run";
    }
    if (state->path != NULL) {
        *APPEND(options, count) = checkpoint_option(state->path);
        *APPEND(options, count) = format_text("-XX:CRaCImageLabels=%s", state->origin);
    }
    if (state->recipient != NULL) {
        *APPEND(options, count) = format_text(ENGINE_OPTIONS "encrypt_to=none,encrypt_to=%s", state->recipient);
    }
    for (char** option = origin->request->java_options; *option != NULL; option++) {
        *APPEND(options, count) = is_from_state ? without_trust(*option) : *option;
    }
    *APPEND(options, count) = NULL;
    /* A terminal's signals are for serve, which ends the copy in its own way. */
    setsid();
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    setenv(CRAC_SERVE_VARIABLE, format_text("%d", ports_pass(&origin->ports, socket)), true);
    become_restore(is_from_state ? state->path : origin->image, options);
    fprintf(stderr, "jcrac: %s\n", problem_text());
    _exit(1);
}

static bool start(Copy* copy, const Origin* origin, bool is_trial) {
    int ends[2];
    *copy = (Copy) { .started = now_millis(), .socket = -1 };
    if (!lifeline_open(&copy->lifeline)) {
        return false;
    } else if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0) {
        if ((copy->pid = fork()) == 0) {
            lifeline_tie(&copy->lifeline, getpid());
            become_copy(origin, ends[1], is_trial);
        }
        copy->socket = ends[0];
        close(ends[1]);
    }
    if (copy->pid <= 0) {
        system_problem("cannot start a process");
        copy_forget(copy);
        return false;
    }
    copy->phase = COPY_WAKING;
    return true;
}

bool copy_start(Copy* copy, const Origin* origin) {
    return start(copy, origin, false);
}

void copy_forget(Copy* copy) {
    close(copy->socket);
    lifeline_cut(&copy->lifeline);
    copy->phase = COPY_NONE;
}

bool copy_try(const Origin* origin) {
    Copy copy;
    int status = 0;
    for (char** option = origin->request->java_options; *option != NULL; option++) {
        if (strcmp(*option, "-XX:+CRaCIgnoreRestoreIfUnavailable") == 0) {
            return true;
        }
    }
    if (!start(&copy, origin, true)) {
        return false;
    }
    child_ended(copy.pid, true, &status);
    copy_forget(&copy);
    return status == 0 || problem("no copy can be restored");
}
