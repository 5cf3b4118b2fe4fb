/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PLACE_H
#define CRAC_PLACE_H

#include <stdbool.h>

#include "credentials.h"
#include "transfer.h"
#include "util/error.h"

/* Where an image is in an object store or on a web server, and who asks. */
typedef struct {
    const char* url; /* as the user gave it */
    char* bucket;    /* its URL, ending with a slash; NULL unless the user gave s3:// */
    char* prefix;    /* of the image's keys: empty, or ending with a slash */
    char* base;      /* the URL that an object's escaped name follows */
    const char* region;
    Identity* identity; /* NULL if requests are anonymous */
    Client client;
} Place;

/* Takes the rest from the environment. It makes no connection. */
bool place_parse(Place* place, const char* url, int timeout_seconds, Error* error);

#endif
