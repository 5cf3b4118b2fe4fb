/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* Talks to object stores, so that no other program of the JDK loads libcurl. The engine and jcrac run it. */

#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "crac_protocol.h"
#include "place.h"
#include "store_commands.h"
#include "transfer.h"
#include "url.h"
#include "util/cleanup.h"
#include "util/error.h"

static bool is_fetch(const char* command) {
    return strcmp(command, CRAC_STORE_FETCH) == 0 || strcmp(command, CRAC_STORE_FETCH_UNSIGNED) == 0;
}

static bool run(const char* command, const char* url, int timeout_seconds, char** rest, Error* error) {
    /* Threads may use it until the process ends. */
    static Place place;
    if (sodium_init() < 0) {
        return fail(error, "cannot start libsodium");
    }
    if (!transfer_start_library(error) || !place_parse(&place, url, timeout_seconds, error)) {
        return false;
    }
    if (strcmp(command, CRAC_STORE_FETCH_UNSIGNED) == 0 && url_is_exposed(place.base)) {
        OWNED char* host = url_authority(place.base);
        return fail(error,
                    "whoever is on the way to http://%s could replace the image, which is code; use https://, or sign "
                    "the image and restore it with -XX:CRaCEngineOptions=trust=PUBLIC_KEY",
                    host);
    }
    if (is_fetch(command)) {
        return fetch(&place, STDIN_FILENO, strtoull(rest[0], NULL, 10), rest[1], error);
    }
    if (strcmp(command, CRAC_STORE_PUSH) == 0) {
        return push(&place, rest[0], rest[1], error);
    }
    if (strcmp(command, CRAC_STORE_CLAIM) == 0) {
        return claim(&place, rest[0], error);
    }
    return pull(&place, rest[0], rest + 1, error);
}

int main(int argc, char** argv) {
    if (argc < 5) {
        fprintf(stderr, "This program is run by java and jcrac. See jcrac push and -XX:CRaCRestoreFrom.\n");
        return 1;
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    SCOPED(Error) error = { 0 };
    bool ok = run(argv[1], argv[2], atoi(argv[3]), argv + 4, &error);
    if (!ok && is_fetch(argv[1])) {
        fprintf(stderr, "%s\n", error_text(&error));
    } else if (!ok) {
        fprintf(stderr, "jcrac: %s: %s\n", argv[2], error_text(&error));
    }
    /* Other threads may still be inside libcurl. */
    _exit(fflush(stdout) != 0 || !ok);
}
