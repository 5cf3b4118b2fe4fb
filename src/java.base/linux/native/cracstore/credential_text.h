/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CREDENTIAL_TEXT_H
#define CRAC_CREDENTIAL_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#include "credentials.h"
#include "util/error.h"

/* Both read a provider's answer into new strings. No error quotes a secret. */

/* From a container's agent, or an instance's metadata service. */
bool credentials_from_json(Credentials* credentials, const char* bytes, size_t length, Error* error);

/* From the security token service. */
bool credentials_from_xml(Credentials* credentials, const char* bytes, size_t length, Error* error);

#endif
