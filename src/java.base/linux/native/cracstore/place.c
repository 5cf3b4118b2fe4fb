/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <string.h>

#include "credentials.h"
#include "place.h"
#include "settings.h"
#include "url.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"

#define S3_SCHEME  "s3://"
#define HOST_BYTES "abcdefghijklmnopqrstuvwxyz0123456789-"
#define NAME_BYTES HOST_BYTES "_ABCDEFGHIJKLMNOPQRSTUVWXYZ"

static bool has_only(const char* text, const char* bytes) {
    return text[strspn(text, bytes)] == '\0';
}

static bool is_plain_web_url(const char* url) {
    return url_is_web(url) && strpbrk(url, "?#") == NULL;
}

static bool find_bucket(Place* place, const char* name, const char* region, Error* error) {
    const char* endpoint = setting_or("ENDPOINT_URL_S3", "ENDPOINT_URL");
    if (*name == '\0' || !has_only(name, NAME_BYTES ".")) {
        return fail(error, "'%s' is not the name of a bucket; the form is s3://BUCKET/PREFIX", name);
    }
    if (region != NULL && !has_only(region, NAME_BYTES)) {
        return fail(error, "'%s' is not the name of a region", region);
    }
    if (endpoint != NULL) {
        if (!is_plain_web_url(endpoint)) {
            return fail(error, "the store's ENDPOINT_URL must start with https:// or http://, "
                               "and have no user and no query");
        }
        OWNED char* base = url_with_one_slash(endpoint);
        place->bucket = format_text("%s%s/", base, name);
        return true;
    }
    if (region == NULL) {
        return fail(error, "an s3:// URL needs AWS_REGION or " OWN_PREFIX "REGION, "
                           "or " OWN_PREFIX "ENDPOINT_URL for another store than Amazon's");
    }
    OWNED char* host = url_amazon_host("s3", region);
    /* Amazon's certificates cover one label in front of the service's name. */
    if (has_only(name, HOST_BYTES)) {
        place->bucket = format_text("https://%s.%s/", name, host);
    } else {
        place->bucket = format_text("https://%s/%s/", host, name);
    }
    return true;
}

bool place_parse(Place* place, const char* url, int timeout_seconds, Error* error) {
    *place = (Place){ .url = url, .client = { setting("CA_BUNDLE"), timeout_seconds } };
    if (strncasecmp(url, S3_SCHEME, strlen(S3_SCHEME)) != 0) {
        if (!is_plain_web_url(url)) {
            return fail(error, "the place must start with s3:// or https://, and have no user and no query");
        }
        place->base = url_with_one_slash(url);
        return true;
    }
    const char* region = setting_or("REGION", "DEFAULT_REGION");
    OWNED char* text = copy_text(url + strlen(S3_SCHEME));
    char* prefix = text;
    const char* name = strsep(&prefix, "/");
    if (!find_bucket(place, name, region, error)) {
        return false;
    }
    place->region = region ?: "us-east-1";
    place->prefix = url_with_one_slash(prefix ?: "");
    OWNED char* escaped = url_escape_path(place->prefix);
    place->base = format_text("%s%s", place->bucket, escaped);
    return identity_find(&place->identity, region, error);
}
