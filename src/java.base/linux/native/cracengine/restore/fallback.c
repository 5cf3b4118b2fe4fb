/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "recipes/listeners.h"
#include "restore/fallback.h"
#include "restore/helper/helper.h"
#include "util/file_io.h"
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
    close_from(listeners_give_back(message));
    return chdir(message_last(message, CRAC_KEY_CWD, "")) == 0;
}

void fail_or_start_normally(const Message* message, const char* cause, bool begun) {
    const char* directory = message_last(message, CRAC_KEY_DIRECTORY, "the image");
    const char* java = message_last(message, CRAC_KEY_FALLBACK_PROGRAM, NULL);
    helper_end_all(message);
    if (java == NULL) {
        fprintf(stderr, "Error: cannot restore from %s: %s\n", directory, cause);
        exit(1);
    }

    fprintf(stderr, "Warning: starting normally, not from %s: %s\n", directory, cause);
    Strings arguments = message_all(message, CRAC_KEY_TYPED_ARG);
    Strings environment = message_all(message, CRAC_KEY_ENV);
    strings_add(&environment, CRAC_FALLBACK_VARIABLE "=1");
    if (!begun || undo_restore(message)) {
        execve(java, strings_to_vector(&arguments), strings_to_vector(&environment));
    }
    fprintf(stderr, "Error: cannot start %s: %m\n", java);
    exit(1);
}
