/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_UPLOAD_H
#define CRAC_UPLOAD_H

#include <stdbool.h>
#include <stdint.h>

#include "place.h"
#include "util/error.h"

/* Stores a file as an object, which appears whole or not at all. A large one is sent in parts. */
bool upload(const Place* place, const char* name, int fd, uint64_t size, Error* error);

#endif
