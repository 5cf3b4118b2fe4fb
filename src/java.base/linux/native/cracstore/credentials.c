/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* Keeps a provider's credentials fresh. */

#include <pthread.h>
#include <stdatomic.h>
#include <sys/param.h>

#include "credentials.h"
#include "providers.h"
#include "retry.h"
#include "transfer.h"
#include "util/allocation.h"
#include "util/error.h"

/* So long before they expire, credentials are renewed. */
#define MARGIN_SECONDS 300
/* The pause after an early renewal has failed. */
#define AGAIN_SECONDS 10
#define NEVER         INT64_MAX

typedef struct Lease {
    Credentials credentials;
    struct Lease* earlier; /* requests may still use it */
    _Atomic int64_t renewal, end;
} Lease;

struct Identity {
    Provider provider;
    Lease* _Atomic lease;
    pthread_mutex_t renewing;
};

static Lease* new_lease(const Credentials* credentials) {
    Lease* lease = allocate(sizeof(*lease));
    lease->credentials = *credentials;
    int64_t left = credentials->expiry - time(NULL);
    if (left > 0) {
        lease->end = credentials->expiry;
        lease->renewal = credentials->expiry - MIN(MARGIN_SECONDS, (left + 1) / 2);
    } else {
        /* They have no end, or this host's clock is ahead. The store says when they are over. */
        lease->end = NEVER;
        lease->renewal = NEVER;
    }
    return lease;
}

bool identity_find(Identity** identity, const char* region, Error* error) {
    Provider provider = { 0 };
    *identity = NULL;
    if (!provider_find(&provider, region, error)) {
        return false;
    }
    if (provider.ask == NULL && provider.fixed.key_id == NULL) {
        return true;
    }
    *identity = allocate(sizeof(Identity));
    (*identity)->provider = provider;
    pthread_mutex_init(&(*identity)->renewing, NULL);
    if (provider.ask == NULL) {
        (*identity)->lease = new_lease(&provider.fixed);
    }
    return true;
}

static bool is_valid(const Lease* lease) {
    return lease != NULL && time(NULL) < lease->end;
}

static bool is_fresh(const Lease* lease) {
    return is_valid(lease) && time(NULL) < lease->renewal;
}

/* The caller holds the lock. */
static const Credentials* renew(Identity* identity, const Client* client, Outlook* outlook, Error* error) {
    Lease* lease = identity->lease;
    if (is_fresh(lease)) {
        return &lease->credentials;
    }
    Credentials credentials = { 0 };
    if (identity->provider.ask(&identity->provider, client, &credentials, outlook, error)) {
        Lease* next = new_lease(&credentials);
        next->earlier = lease;
        identity->lease = next;
        return &next->credentials;
    }
    if (is_valid(lease)) {
        lease->renewal = time(NULL) + AGAIN_SECONDS;
        return &lease->credentials;
    }
    error_wrap(error, "cannot get credentials from %s: %s", identity->provider.name, error_text(error));
    return NULL;
}

const Credentials* identity_credentials(Identity* identity, const Client* client, Outlook* outlook, Error* error) {
    const Lease* lease = identity->lease;
    if (is_fresh(lease)) {
        return &lease->credentials;
    }
    if (!is_valid(lease)) {
        pthread_mutex_lock(&identity->renewing);
    } else if (pthread_mutex_trylock(&identity->renewing) != 0) {
        return &lease->credentials;
    }
    const Credentials* credentials = renew(identity, client, outlook, error);
    pthread_mutex_unlock(&identity->renewing);
    return credentials;
}

bool identity_expire(Identity* identity, const Credentials* credentials) {
    if (identity->provider.ask == NULL) {
        return false;
    }
    Lease* lease = identity->lease;
    if (&lease->credentials == credentials) {
        lease->end = 0;
    }
    return true;
}
