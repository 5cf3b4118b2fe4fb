/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "crac_restore.h"
#include "fallback.h"
#include "handover.h"
#include "problem.h"

static Strings values(const Strings* message, const char* key) {
    Strings list = { 0 };
    const char* value;
    for (size_t i = 0; (value = strings_next(message, key, &i)) != NULL; ) {
        strings_add(&list, "%s", value);
    }
    return list;
}

static bool undo_restore(const Strings* message) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    unsigned long long ignored = strtoull(strings_last(message, "ignored-signals=", "0"), NULL, 16);
    for (int number = 1; number < NSIG; number++) {
        signal(number, (ignored >> (number - 1)) & 1 ? SIG_IGN : SIG_DFL);
    }
    umask((mode_t) strtoul(strings_last(message, "umask=", "22"), NULL, 8));
    closefrom(STDERR_FILENO + 1);
    return chdir(strings_last(message, "cwd=", "")) == 0;
}

void fail_or_start_normally(const Strings* message, bool begun) {
    const char* directory = strings_last(message, "directory=", "the image");
    const char* java = strings_last(message, "fallback-program=", NULL);
    handover_end_helpers(message);
    if (java == NULL) {
        fprintf(stderr, "Error: cannot restore from %s: %s\n", directory, problem_text());
        exit(1);
    }

    fprintf(stderr, "Warning: starting normally, not from %s: %s\n", directory, problem_text());
    Strings arguments = values(message, "fallback-arg=");
    Strings environment = values(message, "env=");
    strings_add(&environment, CRAC_FALLBACK_VARIABLE "=1");
    if (!begun || undo_restore(message)) {
        execve(java, strings_to_vector(&arguments), strings_to_vector(&environment));
    }
    fprintf(stderr, "Error: cannot start %s: %m\n", java);
    exit(1);
}
