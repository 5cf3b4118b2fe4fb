/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PROVIDERS_H
#define CRAC_PROVIDERS_H

#include <stdbool.h>

#include "credentials.h"
#include "retry.h"
#include "transfer.h"
#include "util/error.h"

/* Where credentials come from. doc/stores-reference.md has the variables, and their order. */
typedef struct Provider {
    Credentials fixed;
    /* The rest is for a service that issues them. This makes one try. */
    bool (*ask)(const struct Provider* provider, const Client* client, Credentials* credentials, Outlook* outlook,
                Error* error);
    const char* name;
    const char* url;
    const char *token, *token_file;
    const char *role, *session;
} Provider;

/* Leaves it zeroed if the environment names none. */
bool provider_find(Provider* provider, const char* region, Error* error);

bool provider_ask_container(const Provider* provider, const Client* client, Credentials* result, Outlook* outlook,
                            Error* error);
bool provider_ask_sts(const Provider* provider, const Client* client, Credentials* result, Outlook* outlook,
                      Error* error);
bool provider_ask_instance(const Provider* provider, const Client* client, Credentials* result, Outlook* outlook,
                           Error* error);

#endif
