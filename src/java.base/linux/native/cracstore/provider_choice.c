/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

/* Finds the provider that the environment names. Nothing here makes a connection. */

#include <string.h>

#include "credentials.h"
#include "providers.h"
#include "settings.h"
#include "url.h"
#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"

#define ECS_HOST      "169.254.170.2"
#define EKS_HOST      "169.254.170.23"
#define EKS_HOST_IPV6 "[fd00:ec2::23]"
#define INSTANCE_URL  "http://169.254.169.254"

/* Each of these takes the variables with one prefix. It sets nothing if they do not name its provider. */
typedef bool (*Finder)(Provider* provider, const char* prefix, const char* region, Error* error);

static bool find_keys(Provider* provider, const char* prefix, const char* region, Error* error) {
    const char* key_id = setting_with(prefix, "ACCESS_KEY_ID");
    const char* secret = setting_with(prefix, "SECRET_ACCESS_KEY");
    if ((key_id == NULL) != (secret == NULL)) {
        return fail(error, "set both %sACCESS_KEY_ID and %sSECRET_ACCESS_KEY, or neither", prefix, prefix);
    }
    if (key_id != NULL) {
        provider->fixed = (Credentials){ key_id, secret, setting_with(prefix, "SESSION_TOKEN"), 0 };
    }
    return true;
}

static const char* sts_url(const char* region) {
    const char* endpoint = setting_or("ENDPOINT_URL_STS", "ENDPOINT_URL");
    if (endpoint != NULL) {
        return endpoint;
    }
    if (region == NULL) {
        return "https://sts.amazonaws.com/";
    }
    OWNED char* host = url_amazon_host("sts", region);
    return format_text("https://%s/", host);
}

static bool find_web_identity(Provider* provider, const char* prefix, const char* region, Error* error) {
    /* A role of our own may be taken with the pod's token. */
    if (setting_with(prefix, "WEB_IDENTITY_TOKEN_FILE") == NULL && setting_with(OWN_PREFIX, "ROLE_ARN") == NULL) {
        return true;
    }
    *provider = (Provider){
        .ask = provider_ask_sts,
        .name = "the security token service",
        .url = sts_url(region),
        .token_file = setting("WEB_IDENTITY_TOKEN_FILE"),
        .role = setting("ROLE_ARN"),
        .session = setting("ROLE_SESSION_NAME") ?: "thaw-jdk",
    };
    if (provider->token_file == NULL || provider->role == NULL) {
        return fail(error, "set both %sWEB_IDENTITY_TOKEN_FILE and %sROLE_ARN, or neither", prefix, prefix);
    }
    if (!url_is_web(provider->url) || url_is_exposed(provider->url)) {
        return fail(error,
                    "a web identity's token is sent only over https:// or to loopback; "
                    "set %sENDPOINT_URL_STS to such a URL",
                    prefix);
    }
    return true;
}

static bool may_serve_container(const char* url) {
    if (!url_is_web(url)) {
        return false;
    }
    if (!url_is_exposed(url)) {
        return true;
    }
    return url_has_host(url, ECS_HOST) || url_has_host(url, EKS_HOST) || url_has_host(url, EKS_HOST_IPV6);
}

static bool find_container(Provider* provider, const char* prefix, const char* region, Error* error) {
    const char* path = setting_with(prefix, "CONTAINER_CREDENTIALS_RELATIVE_URI");
    const char* url = setting_with(prefix, "CONTAINER_CREDENTIALS_FULL_URI");
    if (path != NULL) {
        if (*path != '/') {
            return fail(error, "%sCONTAINER_CREDENTIALS_RELATIVE_URI must start with a slash", prefix);
        }
        url = format_text("http://" ECS_HOST "%s", path);
    }
    if (url == NULL) {
        return true;
    }
    if (!may_serve_container(url)) {
        return fail(error,
                    "%sCONTAINER_CREDENTIALS_FULL_URI must start with https://, "
                    "or name loopback or the agent of ECS or EKS",
                    prefix);
    }
    *provider = (Provider){
        .ask = provider_ask_container,
        .name = "the container's agent",
        .url = url,
        .token = setting_with(prefix, "CONTAINER_AUTHORIZATION_TOKEN"),
        .token_file = setting_with(prefix, "CONTAINER_AUTHORIZATION_TOKEN_FILE"),
    };
    return true;
}

static bool find_instance(Provider* provider, const char* prefix, const char* region, Error* error) {
    const char* wish = setting_with(prefix, "INSTANCE_METADATA");
    if (wish == NULL || strcmp(wish, "false") == 0) {
        return true;
    }
    if (strcmp(wish, "true") != 0) {
        return fail(error, "%sINSTANCE_METADATA is true or false, not '%s'", prefix, wish);
    }
    const char* url = setting("EC2_METADATA_SERVICE_ENDPOINT") ?: INSTANCE_URL;
    if (!url_is_web(url)) {
        return fail(error, "EC2_METADATA_SERVICE_ENDPOINT must start with http:// or https://, and have no user");
    }
    *provider = (Provider){
        .ask = provider_ask_instance,
        .name = "the instance's metadata service",
        .url = url_with_one_slash(url),
    };
    return true;
}

/* For each prefix, this is the order of Amazon's SDKs. */
static const struct {
    const char* prefix;
    Finder find;
} ORDER[] = {
    { OWN_PREFIX, find_keys },      { OWN_PREFIX, find_web_identity }, { OWN_PREFIX, find_container },
    { OWN_PREFIX, find_instance },  { AWS_PREFIX, find_keys },         { AWS_PREFIX, find_web_identity },
    { AWS_PREFIX, find_container },
};

bool provider_find(Provider* provider, const char* region, Error* error) {
    for (size_t i = 0; i < COUNT(ORDER); i++) {
        if (!ORDER[i].find(provider, ORDER[i].prefix, region, error)) {
            return false;
        }
        if (provider->ask != NULL || provider->fixed.key_id != NULL) {
            break;
        }
    }
    return true;
}
