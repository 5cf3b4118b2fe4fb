/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_JSON_H
#define JCRAC_JSON_H

#include "util/error.h"

/* The text in quotes. Bytes beyond ASCII stay as they are. */
char* json_quoted(const char* text);

/* What a script gets on stdout in the place of a result. */
void json_print_failure(const Error* failure);

#endif
