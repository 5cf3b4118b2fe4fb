/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* The steps of a restore: open, check, provide, and a back end that carries the plan out. */

#include <stdlib.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "cracimage.h"
#include "criu/criu_restore.h"
#include "host/own_jdk.h"
#include "image/manifest.h"
#include "options.h"
#include "restore/check/checks.h"
#include "restore/check/input_check.h"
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
#include "util/cleanup.h"
#include "util/error.h"
#include "util/message.h"

static Image* open_and_check(RestoreCommand* command, Options* options, Helper* helper, Error* error) {
    Image* image = opening_image(command->place, options, helper, error);
    if (image == NULL) {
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
    if (!input_check(image, &command->message, error)) {
        return NULL;
    }
    command_stamp(command, CRAC_KEY_COMPARED);
    return image;
}

/* Returns only if it fails. */
static void carry_out(Planner* planner, Error* error) {
    if (!planner_begin(planner, error)) {
        return;
    }
    if (image_manifest(planner->plan->image)->keep_pids) {
        if (planner_complete(planner, error)) {
            criu_restore(planner->plan, planner->options, error);
        }
        return;
    }
    Restorer* restorer = restorer_begin(planner->plan, error);
    if (restorer != NULL && planner_complete(planner, error)) {
        restorer_finish(restorer, error);
    }
}

void restore(int description) {
    RestoreCommand command = { 0 };
    Message* message = &command.message;
    command_read(&command, description);
    Options options = command_options(&command, &(Manifest){ 0 });
    options_print_idle(&options);
    if (options.help != NULL) {
        options_print_help(options.help);
        exit(0);
    }
    if (options.trust.count == 0) {
        resume_held_jvm(command.place, message);
    }
    message_add(message, CRAC_KEY_OUTCOME, "%s", crac_outcome_name(CRAC_OUTCOME_RESTORED));
    message_add(message, CRAC_KEY_NEW_PROCESS, "true");

    SCOPED(Error) error = { 0 };
    Helper helper = { .socket = -1, .message = message, .options = &options };
    Image* image = open_and_check(&command, &options, &helper, &error);
    if (image == NULL) {
        close(command.serve);
        close(command.release);
        fail_or_start_normally(message, error_text(&error), false);
    }
    RestorePlan plan = plan_for(image, message);
    carry_out(&(Planner){ .plan = &plan, .command = &command, .options = &options, .helper = &helper }, &error);
    fail_or_start_normally(message, error_text(&error), true);
}

void restore_came_back(int description, const char* cause) {
    Message message = { 0 };
    message_read(&message, description);
    const char* unread = input_check_explain_unread(&message);
    fail_or_start_normally(&message, unread != NULL ? unread : message_last(&message, CRAC_KEY_CAUSE, cause), true);
}
