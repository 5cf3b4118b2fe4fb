/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* The steps of a restore: open, check, provide, and a back end that carries the plan out. */

#include <stdlib.h>
#include <unistd.h>

#include "cache/lookup.h"
#include "cache/store_deadline.h"
#include "crac_protocol.h"
#include "cracimage.h"
#include "criu/criu_restore.h"
#include "host/own_jdk.h"
#include "image/download.h"
#include "image/manifest.h"
#include "options.h"
#include "restore/check/checks.h"
#include "restore/check/input_check.h"
#include "restore/check/tool_check.h"
#include "restore/choice.h"
#include "restore/command.h"
#include "restore/fallback.h"
#include "restore/helper/helper.h"
#include "restore/open/older_release.h"
#include "restore/open/opening.h"
#include "restore/plan.h"
#include "restore/planner.h"
#include "restore/restore.h"
#include "restore/resume.h"
#include "restorer/restorer.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/message.h"

/* Whether an image that the command has not named is one for it. */
static bool is_meant(RestoreCommand* command, const Image* image, Error* error) {
    if (choice_has_cache(&command->message)) {
        return cache_accepts(&command->message, image, error);
    }
    if (image != NULL && choice_is_open(&command->message)) {
        return tool_is_meant(image, &command->message, error);
    }
    return image != NULL;
}

static Image* open_and_check(RestoreCommand* command, Options* options, Helper* helper, Error* error) {
    Image* image = opening_image(command->place, options, helper, error);
    if (!is_meant(command, image, error)) {
        return NULL;
    }
    *options = command_options(command, image_manifest(image));
    if (!checks_pass(image, &command->message, options, error)) {
        return NULL;
    }
    if (is_of_older_release(image_manifest(image))) {
        older_release_restore(image, command, options, error);
        return NULL;
    }
    command_stamp(command, CRAC_KEY_OPENED);
    if (!input_check(image, &command->message, options, error)) {
        return NULL;
    }
    command_stamp(command, CRAC_KEY_COMPARED);
    return image;
}

static bool complete_in_time(Planner* planner, Error* error) {
    return planner_complete(planner, error) && !store_deadline_end();
}

/* Returns only if it fails. */
static void carry_out(Planner* planner, Error* error) {
    if (!planner_begin(planner, error)) {
        return;
    }
    if (image_manifest(planner->plan->image)->keep_pids) {
        if (complete_in_time(planner, error)) {
            criu_restore(planner->plan, planner->options, error);
        }
        return;
    }
    Restorer* restorer = restorer_begin(planner->plan, error);
    if (restorer != NULL && complete_in_time(planner, error)) {
        restorer_finish(restorer, error);
    }
}

_Noreturn static void give_up(RestoreCommand* command, const Options* options, const Error* error, Progress progress) {
    Message* message = &command->message;
    if (store_deadline_end()) {
        message_add(message, CRAC_KEY_LAST, "true");
        message_add(message, CRAC_KEY_REFUSAL, "the store is too slow for that");
        fail_or_start_normally(
            message, format_text("the store has not delivered within %s seconds", options->store_timeout), BEGUN);
    }
    bool is_faulty = choice_has_cache(&command->message) && error->kind == ERROR_DAMAGED;
    fail_or_start_normally(message, error_text(error), is_faulty ? FOUND_FAULTY : progress);
}

void restore(int description) {
    RestoreCommand command = { 0 };
    Message* message = &command.message;
    command_read(&command, description);
    if (choice_is_open(message) && !choice_take_next(&command)) {
        fail_or_start_normally(message, "", NOT_BEGUN);
    }
    Options options = command_options(&command, &(Manifest){ 0 });
    options_print_idle(&options);
    if (options.help != NULL) {
        options_print_help(options.help);
        exit(0);
    }
    if (options.trust.count == 0 && !choice_is_open(message)) {
        resume_held_jvm(command.place, message);
    }
    message_add(message, CRAC_KEY_OUTCOME, "%s", crac_outcome_name(CRAC_OUTCOME_RESTORED));
    message_add(message, CRAC_KEY_NEW_PROCESS, "true");

    SCOPED(Error) error = { 0 };
    Helper helper = { .socket = -1, .message = message, .options = &options };
    if (choice_has_cache(message) && is_store_url(command.place)) {
        store_deadline_begin(&helper, atoi(options.store_timeout));
    }
    Image* image = open_and_check(&command, &options, &helper, &error);
    if (image == NULL) {
        close(command.serve);
        close(command.release);
        give_up(&command, &options, &error, NOT_BEGUN);
    }
    RestorePlan plan = plan_for(image, message);
    carry_out(&(Planner){ .plan = &plan, .command = &command, .options = &options, .helper = &helper }, &error);
    give_up(&command, &options, &error, BEGUN);
}

void restore_came_back(int description, const char* cause) {
    Message message = { 0 };
    message_read(&message, description);
    const char* unread = input_check_explain_unread(&message);
    const char* refusal = message_last(&message, CRAC_KEY_CAUSE, NULL);
    fail_or_start_normally(&message, unread ?: refusal ?: cause, refusal != NULL ? FOUND_FAULTY : BEGUN);
}
