/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_REFUSAL_H
#define CRAC_REFUSAL_H

#include <stdbool.h>

#include "transfer.h"
#include "util/error.h"

/* Leaves an error with the status of an answer, and the code and message of its XML. Returns false. */
bool refusal_problem(const char* who, const Answer* answer, Error* error);

/* Whether its XML has one of these codes. Each has a space before and after it. */
bool refusal_has_code(const Answer* answer, const char* codes);

#endif
