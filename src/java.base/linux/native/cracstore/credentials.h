/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CREDENTIALS_H
#define CRAC_CREDENTIALS_H

#include <stdbool.h>
#include <time.h>

#include "retry.h"
#include "transfer.h"
#include "util/error.h"

typedef struct {
    const char *key_id, *secret;
    const char* token; /* may be NULL */
    time_t expiry;     /* 0 if none is known */
} Credentials;

/* Who asks: fixed credentials, or a provider with those that it gave last. Any thread may use it. */
typedef struct Identity Identity;

/* Sets the one that the environment names, or NULL. The region may be NULL. It makes no connection. */
bool identity_find(Identity** identity, const char* region, Error* error);

/* Returns credentials that stay in memory for good, or NULL. If they are due, the provider gets one try. */
const Credentials* identity_credentials(Identity* identity, const Client* client, Outlook* outlook, Error* error);

/* Notes that the store calls these expired. Returns whether others can be had. */
bool identity_expire(Identity* identity, const Credentials* credentials);

#endif
