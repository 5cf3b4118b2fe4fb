/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cache/lookup.h"
#include "cache/variants.h"
#include "crac_protocol.h"
#include "image/download.h"
#include "restore/check/tool_check.h"
#include "restore/choice.h"
#include "restore/command.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/message.h"
#include "util/strings_list.h"

static const CracKey CARRIED_ON[] = { CRAC_KEY_PASSED, CRAC_KEY_MISS, CRAC_KEY_VACANT };

bool choice_has_cache(const Message* command) {
    return message_last(command, CRAC_KEY_CACHE, NULL) != NULL;
}

bool choice_is_open(const Message* command) {
    return choice_has_cache(command) || message_last(command, CRAC_KEY_CANDIDATE, NULL) != NULL;
}

static void carry_on(Message* to, const Message* from) {
    for (size_t i = 0; i < COUNT(CARRIED_ON); i++) {
        const char* value;
        for (size_t at = 0; (value = message_next(from, CARRIED_ON[i], &at)) != NULL;) {
            message_add(to, CARRIED_ON[i], "%s", value);
        }
    }
}

void choice_resume(Message* command) {
    const char* number = getenv(CRAC_CHOICE_VARIABLE);
    if (number != NULL) {
        SCOPED(Message) earlier = { 0 };
        SCOPED_FD fd = atoi(number);
        message_read(&earlier, fd);
        unsetenv(CRAC_CHOICE_VARIABLE);
        carry_on(command, &earlier);
    }
}

static const char* find_next(const Message* command) {
    if (message_is_true(command, CRAC_KEY_LAST)) {
        return NULL;
    }
    const char* candidate;
    for (size_t i = 0; (candidate = message_next(command, CRAC_KEY_CANDIDATE, &i)) != NULL
                       && message_has(command, CRAC_KEY_PASSED, candidate);) {
    }
    return candidate;
}

bool choice_take_next(RestoreCommand* command) {
    Message* message = &command->message;
    if (choice_has_cache(message)) {
        Options options = command_options(command, &(Manifest){ 0 });
        cache_look_up(message, &options);
    }
    command->place = find_next(message);
    if (command->place == NULL) {
        return false;
    }
    message_add(message, CRAC_KEY_DIRECTORY, "%s", command->place);
    return true;
}

void choice_pass_over(Message* command, const char* cause, bool is_faulty) {
    const char* place = message_last(command, CRAC_KEY_DIRECTORY, NULL);
    if (place == NULL) {
        return;
    }
    message_add(command, CRAC_KEY_PASSED, "%s", place);
    if (!choice_has_cache(command)) {
        /* An image of another tool is no news. */
        if (*cause != '\0') {
            message_add(command, CRAC_KEY_MISS, "not from %s: %s", place, cause);
        }
        return;
    }
    message_add(command, CRAC_KEY_MISS, "%s", cause);
    if (is_faulty) {
        OWNED char* path = cache_variant_path(command);
        variant_set_aside(path, cause);
        if (is_store_url(place)) {
            message_add(command, CRAC_KEY_VACANT, "%s", place);
        }
    } else if (message_number(command, CRAC_KEY_PROBATION) >= 0) {
        /* No copy has run. */
        dprintf((int) message_number(command, CRAC_KEY_PROBATION), "+");
    }
}

static void pass_by_variable(const Message* message, Strings* environment) {
    int fd = message_to_file(message);
    if (fd >= 0) {
        strings_add(environment, CRAC_CHOICE_VARIABLE "=%d", fd);
    } else {
        strings_add(environment, CRAC_FALLBACK_VARIABLE "=1");
    }
}

void choice_prepare_next(const Message* command, Strings* environment) {
    if (find_next(command) != NULL) {
        SCOPED(Message) state = { 0 };
        carry_on(&state, command);
        const char* variable;
        for (size_t i = 0; (variable = message_next(command, CRAC_KEY_STORE_ENV, &i)) != NULL;) {
            strings_add(environment, "%s", variable);
        }
        pass_by_variable(&state, environment);
        return;
    }
    strings_add(environment, CRAC_FALLBACK_VARIABLE "=1");
    if (choice_has_cache(command)) {
        SCOPED(Message) miss = cache_describe_miss(command);
        pass_by_variable(&miss, environment);
    } else {
        tool_explain_normal_run(command, message_next(command, CRAC_KEY_MISS, &(size_t){ 0 }));
    }
}
