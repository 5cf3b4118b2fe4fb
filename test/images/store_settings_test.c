/* SPDX-License-Identifier: GPL-2.0-only */

/*
 * Prints what the store helper makes of a URL, or else where it would ask for credentials.
 * It is linked without libcurl and without the providers' requests, so it can make no connection.
 */

#include <stdio.h>
#include <stdlib.h>

#include "providers.h"
#include "settings.h"
#include "url.h"

bool provider_ask_container(const Provider* provider, const Client* client, Credentials* result, Outlook* outlook,
                            Error* error) {
    abort();
}

bool provider_ask_sts(const Provider* provider, const Client* client, Credentials* result, Outlook* outlook,
                      Error* error) {
    abort();
}

bool provider_ask_instance(const Provider* provider, const Client* client, Credentials* result, Outlook* outlook,
                           Error* error) {
    abort();
}

int main(int argc, char** argv) {
    Provider provider = { 0 };
    if (argc > 1 && !url_is_web(argv[1])) {
        puts("refused");
    } else if (argc > 1) {
        puts(url_is_exposed(argv[1]) ? "exposed" : "safe");
    } else if (provider_find(&provider, setting("REGION"), IGNORE_ERROR)) {
        puts(provider.url ?: "none");
    } else {
        puts("refused");
    }
    return 0;
}
