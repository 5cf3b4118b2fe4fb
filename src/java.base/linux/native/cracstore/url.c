/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

#include "url.h"
#include "util/allocation.h"
#include "util/cleanup.h"

#define ALPHANUMERIC "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
#define UNRESERVED   ALPHANUMERIC "-._~"

static char* escape_except(const char* text, const char* kept) {
    char* result = allocate(3 * strlen(text) + 1);
    for (char* out = result; *text != '\0'; text++) {
        if (strchr(kept, *text) != NULL) {
            *out++ = *text;
        } else {
            out += sprintf(out, "%%%02X", (unsigned char) *text);
        }
    }
    return result;
}

char* url_escape(const char* text) {
    return escape_except(text, UNRESERVED);
}

char* url_escape_path(const char* path) {
    return escape_except(path, UNRESERVED "/");
}

static bool has_scheme(const char* url, const char* scheme) {
    return strncasecmp(url, scheme, strlen(scheme)) == 0;
}

static const char* after_scheme(const char* url) {
    return strstr(url, "://") + strlen("://");
}

static size_t authority_length(const char* url) {
    return strcspn(after_scheme(url), "/?#");
}

bool url_is_web(const char* url) {
    if (!has_scheme(url, "https://") && !has_scheme(url, "http://")) {
        return false;
    }
    /* With other bytes, libcurl might find another host in it than this file does. */
    size_t length = authority_length(url);
    return length > 0 && strspn(after_scheme(url), UNRESERVED ":[]") == length;
}

char* url_authority(const char* url) {
    return format_text("%.*s", (int) authority_length(url), after_scheme(url));
}

char* url_path(const char* url) {
    return copy_text(after_scheme(url) + authority_length(url));
}

static char* host_of(const char* url) {
    char* host = url_authority(url);
    char* colon = strrchr(host, ':');
    if (colon != NULL && colon[1 + strspn(colon + 1, "0123456789")] == '\0') {
        *colon = '\0';
    }
    return host;
}

bool url_has_host(const char* url, const char* host) {
    OWNED char* found = host_of(url);
    return strcasecmp(found, host) == 0;
}

bool url_is_loopback(const char* url) {
    OWNED char* host = host_of(url);
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1) {
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    }
    return url_has_host(url, "localhost") || url_has_host(url, "[::1]");
}

bool url_is_exposed(const char* url) {
    return !has_scheme(url, "https://") && !url_is_loopback(url);
}

char* url_amazon_host(const char* service, const char* region) {
    bool is_in_china = strncmp(region, "cn-", strlen("cn-")) == 0;
    return format_text("%s.%s.amazonaws.com%s", service, region, is_in_china ? ".cn" : "");
}

char* url_with_one_slash(const char* text) {
    size_t length = strlen(text);
    while (length > 0 && text[length - 1] == '/') {
        length--;
    }
    return format_text("%.*s%s", (int) length, text, length > 0 ? "/" : "");
}
