/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* Talks to object stores, so that no other program of the JDK loads libcurl. The engine and jcrac run it. */

#include <curl/curl.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "store_commands.h"

int main(int argc, char** argv) {
    if (argc < 5) {
        fprintf(stderr, "This program is run by java and jcrac. See jcrac push and -XX:CRaCRestoreFrom.\n");
        return 1;
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    Place place;
    bool is_fetch = strcmp(argv[1], CRAC_STORE_FETCH) == 0;
    bool ok = ((sodium_init() >= 0 && curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK) || problem("cannot start libcurl"))
           && place_parse(&place, argv[2], atoi(argv[3]))
           && (is_fetch ? fetch(&place, STDIN_FILENO, strtoull(argv[4], NULL, 10), argv[5])
               : strcmp(argv[1], CRAC_STORE_PUSH) == 0 ? push(&place, argv[4], argv[5]) : pull(&place, argv[4]));
    if (!ok) {
        fprintf(stderr, "%s%s\n", is_fetch ? "" : format_text("jcrac: %s: ", argv[2]), problem_text());
    }
    /* Other threads may still be inside libcurl. */
    _exit(fflush(stdout) != 0 || !ok);
}
