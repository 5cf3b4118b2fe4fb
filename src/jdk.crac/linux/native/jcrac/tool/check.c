/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* jcrac check: proves a tool's image for further options. */

#include <stdio.h>
#include <stdlib.h>

#include "build/application.h"
#include "build/build_options.h"
#include "command_line.h"
#include "commands.h"
#include "cracimage.h"
#include "host/own_jdk.h"
#include "images/opening.h"
#include "process/descendants.h"
#include "tool/proof.h"
#include "tool/sample.h"
#include "tool/tool_command.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/strings_list.h"

typedef struct {
    Proof proof;
    Sample sample;
} Check;

static int work(const void* context) {
    Check check = *(const Check*) context;
    check.proof.sample = &check.sample;
    tool_command_show_jdk(check.proof.command->items[0]);
    SCOPED(Error) error = { 0 };
    check.proof.image = image_open(check.proof.place, &error);
    if (check.proof.image == NULL || !sample_save(&check.sample, check.proof.place, &error)
        || !proof_give(&check.proof, &error)) {
        return report_failure(check.proof.place, &error);
    }
    say("They agree, so %s now serves these options.", check.proof.place);
    return 0;
}

static void clean_up(const void* context) {
    sample_remove(&((const Check*) context)->sample);
}

static bool check(Invocation* invocation, Error* error) {
    Check check = { .proof = { .timeout_seconds = DEFAULT_TIMEOUT_SECONDS, .warm_up_status = -1 } };
    const Option options[] = { NUMBER_OPTION("timeout", &check.proof.timeout_seconds, 1, MAX_SECONDS), END_OF_OPTIONS };
    if (!take_leading_options(invocation, options, error)
        || !take_operand(invocation, "an image directory", &check.proof.place, error)) {
        return false;
    }
    SCOPED(Image)* image = open_unsealed(invocation, check.proof.place, error);
    if (image == NULL) {
        return false;
    }
    const Manifest* manifest = image_manifest(image);
    if (manifest->tool == NULL || manifest->proved_count == 0) {
        return fail(error, "it was not built with --tool");
    }
    SCOPED(Strings) command = tool_command_for(manifest, invocation->words);
    if (command.count == 0) {
        return fail(
            error,
            "there is no normal run to compare with, since the command of its build is gone or takes no arguments");
    }
    check.proof.command = &command;
    check.proof.start_words = manifest->command_count;
    if (!sample_prepare(&check.sample, error)) {
        return false;
    }
    /* An open generation would not be removed. */
    image_release_generation(image);
    exit(descendants_keep(work, clean_up, &check));
}

const Command CHECK_COMMAND = {
    .name = "check",
    .run = check,
    .help = "  check [--timeout 300] IMAGE [ARGUMENTS]\n"
            "      Compare a restored run with a normal one, and let the image serve those options.\n",
};
