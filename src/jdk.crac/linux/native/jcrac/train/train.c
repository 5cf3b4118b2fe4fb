/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdio.h>
#include <stdlib.h>

#include "command_line.h"
#include "commands.h"
#include "cracimage.h"
#include "images/opening.h"
#include "process/children.h"
#include "process/descendants.h"
#include "train/training.h"
#include "train/undo.h"
#include "util/cleanup.h"
#include "util/error.h"

typedef struct {
    const char* directory;
    char** java_options;
    char** command;
    char* stage;
    pid_t pid; /* the command's */
} Train;

static bool start_command(void* context, Error* error) {
    Train* train = context;
    train->pid = child_start(train->command, -1, error);
    return train->pid > 0;
}

static bool has_command_ended(void* context, int* status) {
    return child_ended(((const Train*) context)->pid, false, status);
}

static int work(const void* context) {
    Train train = *(const Train*) context;
    Exercise exercise = { train.command[0], start_command, has_command_ended, &train, -1 };
    SCOPED(Error) error = { 0 };
    SCOPED(Image)* image = image_open(train.directory, &error);
    uint64_t bytes;
    if (image == NULL || !training_run(image, train.stage, train.java_options, &exercise, &bytes, &error)) {
        return report_failure(train.directory, &error);
    }
    printf("Trained %s: a working set of %.1f MiB\n", train.directory, in_mib(bytes));
    return 0;
}

static void clean_up(const void* context) {
    undo_leave(((const Train*) context)->stage);
}

/* The processes that only wait must not keep the untrained generation open. */
static bool check_image(const Invocation* invocation, const char* directory, Error* error) {
    SCOPED(Image)* image = open_unsealed(invocation, directory, error);
    if (image == NULL) {
        return false;
    }
    return leave_to_own_jdk(invocation, image, error);
}

static bool train(Invocation* invocation, Error* error) {
    Train train = { 0 };
    if (!take_leading_options(invocation, NULL, error)
        || !take_operand(invocation, "an image directory", &train.directory, error)) {
        return false;
    }
    train.java_options = invocation->words;
    train.command = split_off_command(invocation);
    if (train.command == NULL) {
        return fail_as(error, ERROR_USAGE, "train needs a command after --, such as curl http://localhost:8080/");
    }
    if (!check_image(invocation, train.directory, error)) {
        return false;
    }
    train.stage = undo_make_stage(train.directory, error);
    if (train.stage == NULL) {
        return false;
    }
    exit(descendants_keep(work, clean_up, &train));
}

const Command TRAIN_COMMAND = {
    .name = "train",
    .run = train,
    .help = "  train IMAGE [JAVA-OPTIONS] -- COMMAND [ARGUMENTS]\n"
            "      Restore it, run the command, and store which pages were touched.\n"
            "      Later restores load those ahead.\n",
};
