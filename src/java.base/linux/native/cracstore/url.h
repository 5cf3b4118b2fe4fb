/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_URL_H
#define CRAC_URL_H

#include <stdbool.h>

/* Each string that these return is new. */

/* As Signature Version 4 wants it: all but letters, digits and -._~ are escaped. A path keeps its slashes. */
char* url_escape(const char* text);
char* url_escape_path(const char* path);

/* Whether it starts with https:// or http://, and has a host and no user. The functions below need that. */
bool url_is_web(const char* url);

/* The host with its port, if it has one. */
char* url_authority(const char* url);

/* What follows that. */
char* url_path(const char* url);

/* Whether its host is written in exactly that way. An IPv6 address has its brackets. */
bool url_has_host(const char* url, const char* host);

/* Only the usual spellings count, and no name is resolved. */
bool url_is_loopback(const char* url);

/* Whether others on a network can read and change what is exchanged with it. */
bool url_is_exposed(const char* url);

/* The host of one of Amazon's services in a region. */
char* url_amazon_host(const char* service, const char* region);

/* The text with exactly one slash at its end, unless nothing else is left. */
char* url_with_one_slash(const char* text);

#endif
