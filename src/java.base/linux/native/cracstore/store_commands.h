/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_STORE_COMMANDS_H
#define CRAC_STORE_COMMANDS_H

#include <stdbool.h>
#include <stdint.h>

#include "place.h"
#include "util/error.h"

/* What crac_protocol.h describes. The last argument of a fetch and of a push may be NULL. */
bool fetch(const Place* place, int channel, uint64_t cache_limit, const char* cache_path, Error* error);
bool push(const Place* place, const char* directory, const char* key_file, Error* error);

bool claim(const Place* place, const char* name, Error* error);
/* The files of the public keys to trust end with NULL. */
bool pull(const Place* place, const char* directory, char* const* trusted_files, Error* error);

#endif
