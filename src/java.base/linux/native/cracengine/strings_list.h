/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_STRINGS_LIST_H
#define CRAC_STRINGS_LIST_H

#include <stddef.h>

/* A list of strings, which stay in place as it grows. */
typedef struct {
    char** items;
    size_t count;
} Strings;

void strings_add(Strings* list, const char* format, ...) __attribute__((format(printf, 2, 3)));

/* Ends the list with NULL, as exec wants it. */
char** strings_to_vector(Strings* list);

#endif
