/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_STRINGS_LIST_H
#define CRAC_STRINGS_LIST_H

#include <stdbool.h>
#include <stddef.h>

/* A list of strings, which stay in place as it grows. Starts out zeroed. */
typedef struct {
    char** items;
    size_t count;
} Strings;

void strings_add(Strings* list, const char* format, ...) __attribute__((format(printf, 2, 3)));

/* Adds those of a vector that ends with NULL. */
void strings_add_all(Strings* list, char* const* vector);

/* Ends the list with NULL, as exec wants it. */
char** strings_to_vector(Strings* list);

void strings_sort(Strings* list);

/* Whether a sorted list has a text. */
bool strings_have(const Strings* sorted, const char* text);

/* Prints each on stderr as a warning, and empties the list. */
void strings_warn(Strings* warnings);

void Strings_cleanup(Strings* list);

bool starts_with(const char* text, const char* start);
bool ends_with(const char* text, const char* end);

#endif
