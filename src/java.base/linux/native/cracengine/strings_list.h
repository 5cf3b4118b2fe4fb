/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_STRINGS_LIST_H
#define CRAC_STRINGS_LIST_H

#include <stdbool.h>
#include <stddef.h>

/*
 * A list of strings: an argument vector, or a message. A message's strings are
 * "key=value" fields, and a key may repeat. On the wire each ends with a zero
 * byte, and an empty string ends the message.
 */
typedef struct {
    char** items;
    size_t count;
} Strings;

void strings_add(Strings* list, const char* format, ...) __attribute__((format(printf, 2, 3)));

/* Ends the list with NULL, as exec wants it. */
char** strings_to_vector(Strings* list);

/* What follows the prefix in the next string that has it, or NULL. Start with *position at 0. */
const char* strings_next(const Strings* list, const char* prefix, size_t* position);

/* What follows the prefix in the last string that has it, or the fallback. */
const char* strings_last(const Strings* list, const char* prefix, const char* fallback);

bool strings_read(Strings* list, int fd);
bool strings_write(const Strings* list, int fd);

#endif
