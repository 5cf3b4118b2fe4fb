/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "crac_engine_options.h"
#include "crac_listen.h"
#include "crac_protocol.h"
#include "image/manifest.h"
#include "options.h"
#include "restore/callers_descriptors.h"
#include "restore/check/tool_check.h"
#include "restore/choice.h"
#include "restore/command.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/message.h"
#include "util/strings_list.h"

/* For all of a download, after which a normal start would be as fast. */
#define CACHE_STORE_TIMEOUT "5"

/* One bit for each, from signal 1 up. */
static uint64_t ignored_signals(void) {
    uint64_t mask = 0;
    for (int signal = 1; signal < NSIG; signal++) {
        struct sigaction action;
        mask |= (uint64_t) (sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_IGN) << (signal - 1);
    }
    return mask;
}

/* Whatever is opened next must not end up as the JVM's stdio. */
static void fill_stdio(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0) {
            exit(1);
        }
    }
}

static void pass_on(Message* to, const Message* from, CracKey key) {
    const char* value = message_last(from, key, NULL);
    if (value != NULL) {
        message_add(to, key, "%s", value);
    }
}

static void hear_caller(RestoreCommand* command) {
    SCOPED(Message) caller = { 0 };
    const char* number = getenv(CRAC_CALLER_VARIABLE);
    if (number != NULL) {
        SCOPED_FD fd = atoi(number);
        message_read(&caller, fd);
        unsetenv(CRAC_CALLER_VARIABLE);
    }
    command->trainer = (int) message_number(&caller, CRAC_KEY_TRAINER);
    command->serve = (int) message_number(&caller, CRAC_KEY_SERVE);
    command->release = (int) message_number(&caller, CRAC_KEY_CLOSE);
    pass_on(&command->message, &caller, CRAC_KEY_HELPER);
    pass_on(&command->message, &caller, CRAC_KEY_UNDO);
    pass_on(&command->message, &caller, CRAC_KEY_CONTINUES);
    pass_on(&command->message, &caller, CRAC_KEY_BUILDING);
}

void command_read(RestoreCommand* command, int fd) {
    Message* message = &command->message;
    message_read(message, fd);
    close(fd);
    hear_caller(command);
    choice_resume(message);
    tool_hear_jcrac(message);
    callers_descriptors_note(message);
    fill_stdio();
    command->place = message_last(message, CRAC_KEY_DIRECTORY, "");

    message_add(message, CRAC_KEY_IGNORED_SIGNALS, "%" PRIx64, ignored_signals());
    mode_t mask = umask(0);
    umask(mask);
    message_add(message, CRAC_KEY_UMASK, "%o", mask);
    for (char** variable = environ; *variable != NULL; variable++) {
        message_add(message, starts_with(*variable, CRAC_STORE_VARIABLES) ? CRAC_KEY_STORE_ENV : CRAC_KEY_ENV, "%s",
                    *variable);
    }
}

static bool parse_all(Options* options, const Message* message, Error* error) {
    if (!options_parse(options, "", error)) {
        return false;
    }
    const char* list;
    for (size_t i = 0; (list = message_next_option(message, CRAC_LISTEN_OPTION, &i)) != NULL;) {
        int length;
        const char* entry = crac_listen_find_malformed(list, &length);
        if (entry != NULL) {
            return fail(error, CRAC_MALFORMED_MOVE_FORMAT, length, entry);
        }
    }
    for (size_t i = 0; (list = message_next_option(message, CRAC_ENGINE_OPTIONS, &i)) != NULL;) {
        if (!options_parse(options, list, error)) {
            return false;
        }
    }
    return true;
}

Options command_options(const RestoreCommand* command, const Manifest* manifest) {
    Options options = options_default();
    options.direct_map = manifest->direct_map;
    options.verify = manifest->verify;
    if (choice_has_cache(&command->message)) {
        options.store_timeout = CACHE_STORE_TIMEOUT;
        /* What is known of an image's files stays with it, where a container's own directories do not. */
        options.cache = message_last(&command->message, CRAC_KEY_ROOT, NULL);
    }
    SCOPED(Error) error = { 0 };
    if (!parse_all(&options, &command->message, &error)) {
        fprintf(stderr, "Error: %s\n", error_text(&error));
        exit(1);
    }
    return options;
}

void command_stamp(RestoreCommand* command, CracKey key) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    message_add(&command->message, key, "%ld%09ld", now.tv_sec, now.tv_nsec);
}
