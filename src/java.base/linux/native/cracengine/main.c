/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/*
 * The engine, which writes images and restores them. Only its folder criu/ knows CRIU. The VM
 * and the launcher run it; crac_protocol.h says how.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cache/keeping.h"
#include "checkpoint/checkpoint.h"
#include "checkpoint/recipients.h"
#include "crac_protocol.h"
#include "criu/post_dump.h"
#include "image/keys.h"
#include "options.h"
#include "platform/platform.h"
#include "restore/check/checks.h"
#include "restore/restore.h"
#include "restorer/script.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "util/message.h"

static int check_options(int request) {
    Message fields = { 0 };
    Options options = options_default();
    SCOPED(Error) error = { 0 };
    SCOPED(PublicKeys) recipients = { 0 };
    message_read(&fields, request);
    if (!options_parse(&options, message_last(&fields, CRAC_KEY_OPTIONS, ""), &error)
        || !recipients_read(&options, &recipients, &error)) {
        fprintf(stderr, "Error: %s\n", error_text(&error));
        return 1;
    }
    options_print_idle(&options);
    if (options.help != NULL) {
        options_print_help(options.help);
        return CRAC_STATUS_HELP;
    }
    return 0;
}

int main(int argc, char** argv) {
    const char* command = argc == 3 ? argv[1] : "";
    if (argc == 1 && getenv(ACTION_VARIABLE) != NULL) {
        return post_dump_script(getenv(ACTION_VARIABLE));
    }
    if (strcmp(command, CRAC_COMMAND_CHECK) == 0) {
        return check_options(atoi(argv[2]));
    }
    if (strcmp(command, CRAC_COMMAND_CPU_FEATURES) == 0) {
        cpu_features_print(platform_cpu_features(argv[2]));
        return 0;
    }
    if (strcmp(command, CRAC_COMMAND_CHECKPOINT) == 0) {
        return checkpoint(atoi(argv[2]));
    }
    if (strcmp(command, CRAC_COMMAND_CACHE_CLAIM) == 0) {
        return cache_claim();
    }
    if (strcmp(command, CRAC_COMMAND_CACHE_COMMIT) == 0) {
        return cache_commit();
    }
    if (strcmp(command, CRAC_COMMAND_RESTORE) == 0) {
        restore(atoi(argv[2]));
    } else if (argc == 4 && strcmp(argv[1], CRAC_COMMAND_RESTORE_FAILED) == 0) {
        Error cause = { 0 };
        script_explain(argv[2], &cause);
        restore_came_back(atoi(argv[3]), error_text(&cause));
    } else if (strcmp(command, CRAC_COMMAND_RESTORE_REFUSED) == 0) {
        restore_came_back(atoi(argv[2]), "");
    }
    fprintf(stderr, "This program is run by java. See -XX:CRaCCheckpointTo and -XX:CRaCRestoreFrom.\n");
    return 1;
}
