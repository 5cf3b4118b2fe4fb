/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <jansson.h>
#include <string.h>
#include <time.h>

#include "credential_text.h"
#include "credentials.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"
#include "xml.h"

/* It goes into a header as it is. */
static bool is_word(const char* text) {
    if (text == NULL || *text == '\0') {
        return false;
    }
    for (const unsigned char* byte = (const unsigned char*) text; *byte != '\0'; byte++) {
        if (*byte <= ' ' || *byte > '~') {
            return false;
        }
    }
    return true;
}

/* A time of RFC 3339, or 0. */
static time_t parse_time(const char* text) {
    struct tm fields = { 0 }, zone = { 0 };
    const char* rest = strptime(text, "%Y-%m-%dT%H:%M:%S", &fields);
    if (rest == NULL) {
        return 0;
    }
    strptime(rest + strspn(rest, ".0123456789"), "%z", &zone);
    return timegm(&fields) - zone.tm_gmtoff;
}

static bool take(Credentials* credentials, const char* key_id, const char* secret, const char* token, const char* end,
                 Error* error) {
    bool has_token = token != NULL && *token != '\0';
    if (!is_word(key_id) || !is_word(secret) || (has_token && !is_word(token))) {
        return fail(error, "its answer holds no usable credentials");
    }
    *credentials = (Credentials){
        .key_id = copy_text(key_id),
        .secret = copy_text(secret),
        .token = has_token ? copy_text(token) : NULL,
        .expiry = parse_time(end ?: ""),
    };
    return true;
}

static const char* member(const json_t* object, const char* name) {
    return json_string_value(json_object_get(object, name));
}

bool credentials_from_json(Credentials* credentials, const char* bytes, size_t length, Error* error) {
    json_t* object = json_loadb(bytes, length, 0, NULL);
    bool ok = take(credentials, member(object, "AccessKeyId"), member(object, "SecretAccessKey"),
                   member(object, "Token"), member(object, "Expiration"), error);
    /* The metadata service reports a role that it cannot take with the status 200. */
    if (!ok && member(object, "Code") != NULL && member(object, "Message") != NULL) {
        fail(error, "it answers %.80s: %.300s", member(object, "Code"), member(object, "Message"));
    }
    json_decref(object);
    return ok;
}

bool credentials_from_xml(Credentials* credentials, const char* bytes, size_t length, Error* error) {
    OWNED char* key_id = xml_find(bytes, length, "AccessKeyId");
    OWNED char* secret = xml_find(bytes, length, "SecretAccessKey");
    OWNED char* token = xml_find(bytes, length, "SessionToken");
    OWNED char* end = xml_find(bytes, length, "Expiration");
    return take(credentials, key_id, secret, token, end, error);
}
