/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cache/store_deadline.h"
#include "crac_protocol.h"
#include "recipes/listeners.h"
#include "restore/callers_descriptors.h"
#include "restore/choice.h"
#include "restore/fallback.h"
#include "restore/helper/helper.h"
#include "util/cleanup.h"
#include "util/message.h"
#include "util/strings_list.h"

static bool undo_restore(const Message* message) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    unsigned long long ignored = strtoull(message_last(message, CRAC_KEY_IGNORED_SIGNALS, "0"), NULL, 16);
    for (int number = 1; number < NSIG; number++) {
        signal(number, (ignored >> (number - 1)) & 1 ? SIG_IGN : SIG_DFL);
    }
    umask((mode_t) strtoul(message_last(message, CRAC_KEY_UMASK, "22"), NULL, 8));
    callers_descriptors_close_others(message, listeners_give_back(message));
    /* A command may start in a directory that its user cannot enter. */
    OWNED char* here = getcwd(NULL, 0);
    const char* directory = message_last(message, CRAC_KEY_CWD, "");
    return (here != NULL && strcmp(here, directory) == 0) || chdir(directory) == 0;
}

void fail_or_start_normally(Message* message, const char* cause, Progress progress) {
    const char* directory = message_last(message, CRAC_KEY_DIRECTORY, "the image");
    const char* java = message_last(message, CRAC_KEY_FALLBACK_PROGRAM, NULL);
    store_deadline_end();
    helper_end_all(message);
    if (java == NULL) {
        fprintf(stderr, "Error: cannot restore from %s: %s\n", directory, cause);
        exit(1);
    }
    if (choice_is_open(message)) {
        choice_pass_over(message, cause, progress == FOUND_FAULTY);
    } else {
        fprintf(stderr, "Warning: starting normally, not from %s: %s\n", directory, cause);
    }

    Strings arguments = message_all(message, CRAC_KEY_TYPED_ARG);
    Strings environment = message_all(message, CRAC_KEY_ENV);
    if (progress == NOT_BEGUN || undo_restore(message)) {
        if (choice_is_open(message)) {
            choice_prepare_next(message, &environment);
        } else {
            strings_add(&environment, CRAC_FALLBACK_VARIABLE "=1");
        }
        execve(java, strings_to_vector(&arguments), strings_to_vector(&environment));
    }
    fprintf(stderr, "Error: cannot start %s: %m\n", java);
    exit(1);
}
