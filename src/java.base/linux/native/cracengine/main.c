/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/*
 * The CRIU engine: all that the JDK knows about CRIU and about images. The VM
 * and the launcher run it; crac_protocol.h says how.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "checkpoint.h"
#include "cracimage.h"
#include "criu_errors.h"
#include "message.h"
#include "options.h"
#include "post_dump.h"
#include "recipients.h"
#include "restore.h"

static int check_options(int request) {
    Message fields = { 0 };
    Options options = options_default();
    message_read(&fields, request);
    if (!options_parse(&options, message_last(&fields, CRAC_KEY_OPTIONS, "")) || !recipients_read(&options, &(PublicKeys) { 0 })) {
        fprintf(stderr, "Error: %s\n", problem_text());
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
    } else if (strcmp(command, CRAC_COMMAND_CHECK) == 0) {
        return check_options(atoi(argv[2]));
    } else if (strcmp(command, CRAC_COMMAND_CPU_FEATURES) == 0) {
        cpu_features_print(cpu_features(argv[2]));
        return 0;
    } else if (strcmp(command, CRAC_COMMAND_CHECKPOINT) == 0) {
        return checkpoint(atoi(argv[2]));
    } else if (strcmp(command, CRAC_COMMAND_RESTORE) == 0) {
        restore(atoi(argv[2]));
    } else if (argc == 4 && strcmp(argv[1], CRAC_COMMAND_RESTORE_FAILED) == 0) {
        criu_problem(*argv[2] != '\0' ? argv[2] : "it gave up without an error");
        restore_came_back(atoi(argv[3]));
    } else if (strcmp(command, CRAC_COMMAND_RESTORE_REFUSED) == 0) {
        restore_came_back(atoi(argv[2]));
    }
    fprintf(stderr, "This program is run by java. See -XX:CRaCCheckpointTo and -XX:CRaCRestoreFrom.\n");
    return 1;
}
