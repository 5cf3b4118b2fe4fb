/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* Asks the services that issue credentials. */

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "credential_text.h"
#include "credentials.h"
#include "providers.h"
#include "refusal.h"
#include "retry.h"
#include "settings.h"
#include "transfer.h"
#include "url.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"

#define TEXT_LIMIT    (64 << 10)
#define PASSING_CODES " IDPCommunicationError InvalidIdentityToken Throttling "
#define ROLES_PATH    "latest/meta-data/iam/security-credentials/"

/* Returns the text of an answer that says success, or NULL. */
static char* exchange(Transfer* transfer, const Client* client, Outlook* outlook, Error* error) {
    Answer answer;
    transfer->limit = TEXT_LIMIT;
    /* They may be needed to abort an upload. */
    transfer->outlasts_interruption = true;
    /* A proxy would read the secrets, and ask the agent of its own host. */
    transfer->avoids_proxy = url_is_exposed(transfer->url);
    bool ok = transfer_run(transfer, client, &answer, error);
    *outlook = answer.outlook;
    if (ok && answer.status != 200) {
        outlook->may_pass |= refusal_has_code(&answer, PASSING_CODES);
        ok = refusal_problem("it", &answer, error);
    } else if (ok && answer.is_too_long) {
        ok = fail(error, "its answer is longer than %d KiB", TEXT_LIMIT >> 10);
    }
    if (!ok) {
        free(answer.bytes);
        return NULL;
    }
    return answer.bytes;
}

static bool exchange_json(Transfer* transfer, const Client* client, Credentials* result, Outlook* outlook,
                          Error* error) {
    OWNED char* text = exchange(transfer, client, outlook, error);
    if (text == NULL) {
        return false;
    }
    return credentials_from_json(result, text, strlen(text), error);
}

/* Returns the first line of the answer, or NULL. */
static char* exchange_line(Transfer* transfer, const Client* client, Outlook* outlook, Error* error) {
    OWNED char* text = exchange(transfer, client, outlook, error);
    if (text == NULL) {
        return NULL;
    }
    char* line = trimmed_line(text);
    if (line == NULL) {
        fail(error, "its answer to %s %s is empty", transfer->method, transfer->url);
    }
    return line;
}

/* It is read for each request, because the kubelet replaces it. Returns NULL if it fails. */
static char* read_token(const char* path, Error* error) {
    OWNED char* text = allocate(TEXT_LIMIT + 1);
    SCOPED_FD fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || read(fd, text, TEXT_LIMIT) < 0) {
        fail_system(error, "cannot read the token in %s", path);
        return NULL;
    }
    char* token = trimmed_line(text);
    if (token == NULL) {
        fail(error, "%s holds no token", path);
    }
    return token;
}

bool provider_ask_container(const Provider* provider, const Client* client, Credentials* result, Outlook* outlook,
                            Error* error) {
    Transfer transfer = { .method = "GET", .url = provider->url };
    if (provider->token_file != NULL) {
        OWNED char* token = read_token(provider->token_file, error);
        if (token == NULL) {
            return false;
        }
        transfer_add_header(&transfer, "Authorization", token);
    } else if (provider->token != NULL) {
        transfer_add_header(&transfer, "Authorization", provider->token);
    }
    return exchange_json(&transfer, client, result, outlook, error);
}

bool provider_ask_sts(const Provider* provider, const Client* client, Credentials* result, Outlook* outlook,
                      Error* error) {
    OWNED char* plain_token = read_token(provider->token_file, error);
    if (plain_token == NULL) {
        return false;
    }
    OWNED char* token = url_escape(plain_token);
    OWNED char* role = url_escape(provider->role);
    OWNED char* session = url_escape(provider->session);
    OWNED char* form = format_text("Action=AssumeRoleWithWebIdentity&Version=2011-06-15"
                                   "&RoleArn=%s&RoleSessionName=%s&WebIdentityToken=%s",
                                   role, session, token);
    Transfer transfer = { .method = "POST", .url = provider->url, .body = form, .body_length = strlen(form) };
    transfer_add_header(&transfer, "Content-Type", "application/x-www-form-urlencoded");
    OWNED char* text = exchange(&transfer, client, outlook, error);
    if (text == NULL) {
        return false;
    }
    return credentials_from_xml(result, text, strlen(text), error);
}

/* Version 2 of the protocol, which starts with a token. */
bool provider_ask_instance(const Provider* provider, const Client* client, Credentials* result, Outlook* outlook,
                           Error* error) {
    OWNED char* token_url = format_text("%slatest/api/token", provider->url);
    Transfer transfer = { .method = "PUT", .url = token_url, .body = "" };
    transfer_add_header(&transfer, "x-aws-ec2-metadata-token-ttl-seconds", "300");
    OWNED char* token = exchange_line(&transfer, client, outlook, error);
    if (token == NULL) {
        return false;
    }

    OWNED char* roles_url = format_text("%s" ROLES_PATH, provider->url);
    transfer = (Transfer){ .method = "GET", .url = roles_url };
    transfer_add_header(&transfer, "x-aws-ec2-metadata-token", token);
    OWNED char* role = exchange_line(&transfer, client, outlook, error);
    if (role == NULL) {
        return error_wrap(error, "it names no role: %s", error_text(error));
    }

    OWNED char* role_url = format_text("%s%s", roles_url, role);
    transfer = (Transfer){ .method = "GET", .url = role_url };
    transfer_add_header(&transfer, "x-aws-ec2-metadata-token", token);
    return exchange_json(&transfer, client, result, outlook, error);
}
