/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/*
 * The CRIU engine: all that the JDK knows about CRIU and about images. The VM
 * and the launcher run it; doc/architecture.md describes their protocol.
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "checkpoint.h"
#include "cpu_features.h"
#include "criu_errors.h"
#include "options.h"
#include "post_dump.h"
#include "problem.h"
#include "restore.h"
#include "strings_list.h"

static int check_options(int request) {
    Strings fields = { 0 };
    Options options = options_default();
    strings_read(&fields, request);
    if (!options_parse(&options, strings_last(&fields, "options=", ""))) {
        fprintf(stderr, "Error: %s\n", problem_text());
        return 1;
    }
    if (options.help) {
        options_print_help();
        return 2;
    }
    return 0;
}

int main(int argc, char** argv) {
    const char* command = argc == 3 ? argv[1] : "";
    if (argc == 1 && getenv(ACTION_VARIABLE) != NULL) {
        return post_dump_script(getenv(ACTION_VARIABLE));
    } else if (strcmp(command, "check") == 0) {
        return check_options(atoi(argv[2]));
    } else if (strcmp(command, "cpu-features") == 0) {
        cpu_features_print(cpu_features(argv[2]));
        return 0;
    } else if (strcmp(command, "checkpoint") == 0) {
        return checkpoint(atoi(argv[2]));
    } else if (strcmp(command, "restore") == 0) {
        restore(atoi(argv[2]));
    } else if (argc == 4 && strcmp(argv[1], "restore-failed") == 0) {
        criu_problem(*argv[2] != '\0' ? argv[2] : "it gave up without an error");
        restore_came_back(atoi(argv[3]));
    } else if (strcmp(command, "restore-refused") == 0) {
        restore_came_back(atoi(argv[2]));
    }
    fprintf(stderr, "This program is run by java. See -XX:CRaCCheckpointTo and -XX:CRaCRestoreFrom.\n");
    return 1;
}
