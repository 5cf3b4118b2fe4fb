/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_SIGV4_H
#define CRAC_SIGV4_H

#include "credentials.h"
#include "transfer.h"

/*
 * Signs a request to S3 with Signature Version 4, by adding headers. Its URL must have a path, be escaped as url.h
 * does it, and have the query in order. libcurl's own signing is wrong in many versions.
 */
void sigv4_sign(Transfer* transfer, const Credentials* credentials, const char* region);

#endif
