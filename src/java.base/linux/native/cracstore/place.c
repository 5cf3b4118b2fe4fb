/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

#include "place.h"

#define S3_SCHEME  "s3://"
#define HOST_BYTES "abcdefghijklmnopqrstuvwxyz0123456789-"

char* escaped(const char* text) {
    return allocated(curl_easy_escape(NULL, text, 0));
}

char* escaped_path(const char* path) {
    char *rest = format_text("%s", path), *result = escaped(strsep(&rest, "/"));
    while (rest != NULL) {
        result = format_text("%s/%s", result, escaped(strsep(&rest, "/")));
    }
    return result;
}

/* A value that came from a file may have kept its line's end. */
static const char* variable(const char* name) {
    const char* value = getenv(name) ?: "";
    value += strspn(value, " \t");
    size_t length = strcspn(value, "\r\n");
    while (length > 0 && strchr(" \t", value[length - 1]) != NULL) {
        length--;
    }
    return length > 0 ? format_text("%.*s", (int) length, value) : NULL;
}

static char* with_one_slash(const char* text) {
    size_t length = strlen(text);
    while (length > 0 && text[length - 1] == '/') {
        length--;
    }
    return format_text("%.*s%s", (int) length, text, length > 0 ? "/" : "");
}

static bool is_plain_web_url(const char* url) {
    const char* host = strstr(url, "://");
    return is_store_url(url) && strncasecmp(url, S3_SCHEME, strlen(S3_SCHEME)) != 0 && strpbrk(url, "?#") == NULL
        && host[3] != '\0' && host[3 + strcspn(host + 3, "/@")] != '@';
}

static bool find_bucket(Place* place, const char* name, const char* region) {
    const char* endpoint = variable("AWS_ENDPOINT_URL_S3") ?: variable("AWS_ENDPOINT_URL");
    if (*name == '\0' || name[strspn(name, HOST_BYTES "._ABCDEFGHIJKLMNOPQRSTUVWXYZ")] != '\0') {
        return problem("'%s' is not the name of a bucket; the form is s3://BUCKET/PREFIX", name);
    } else if (region != NULL && region[strspn(region, HOST_BYTES "_ABCDEFGHIJKLMNOPQRSTUVWXYZ")] != '\0') {
        return problem("'%s' is not the name of a region", region);
    } else if (endpoint != NULL) {
        place->bucket = format_text("%s%s/", with_one_slash(endpoint), name);
        return is_plain_web_url(endpoint) || problem("AWS_ENDPOINT_URL must start with https:// or http://, and have no user and no query");
    } else if (region == NULL) {
        return problem("an s3:// URL needs AWS_REGION, or AWS_ENDPOINT_URL for another store than Amazon's");
    }
    /* Amazon's certificates cover one label in front of the service's name. */
    const char* host = format_text("s3.%s.amazonaws.com%s", region, strncmp(region, "cn-", 3) == 0 ? ".cn" : "");
    place->bucket = name[strspn(name, HOST_BYTES)] == '\0' ? format_text("https://%s.%s/", name, host) : format_text("https://%s/%s/", host, name);
    return true;
}

bool place_parse(Place* place, const char* url, int timeout_seconds) {
    *place = (Place) { .url = url, .authorities = variable("AWS_CA_BUNDLE"), .timeout_seconds = timeout_seconds };
    if (strncasecmp(url, S3_SCHEME, strlen(S3_SCHEME)) != 0) {
        place->base = with_one_slash(url);
        return is_plain_web_url(url) || problem("the place must start with s3:// or https://, and have no user and no query");
    }
    const char* region = variable("AWS_REGION") ?: variable("AWS_DEFAULT_REGION");
    char *prefix = format_text("%s", url + strlen(S3_SCHEME)), *name = strsep(&prefix, "/");
    place->prefix = with_one_slash(prefix ?: "");
    place->key_id = variable("AWS_ACCESS_KEY_ID");
    place->secret = variable("AWS_SECRET_ACCESS_KEY");
    place->token = variable("AWS_SESSION_TOKEN");
    place->signing = place->key_id != NULL ? format_text("aws:amz:%s:s3", region ?: "us-east-1") : NULL;
    if (!find_bucket(place, name, region)) {
        return false;
    }
    place->base = format_text("%s%s", place->bucket, escaped_path(place->prefix));
    return (place->key_id == NULL) == (place->secret == NULL) || problem("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither");
}
