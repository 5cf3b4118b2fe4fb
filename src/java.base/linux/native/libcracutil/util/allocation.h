/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_ALLOCATION_H
#define CRAC_ALLOCATION_H

#include <stdarg.h>
#include <stddef.h>

/* These end the process when memory runs out. */

/* What it returns is zeroed. */
void* allocate(size_t size);
void* allocated(void* memory_or_null);

char* copy_text(const char* text);
char* format_text(const char* format, ...) __attribute__((format(printf, 1, 2)));
char* format_list(const char* format, va_list args) __attribute__((format(printf, 1, 0)));
/* Replaces a text, which may be NULL, by a longer one. */
void append_text(char** text, const char* format, ...) __attribute__((format(printf, 2, 3)));

void* grow_array(void* array, size_t count, size_t element_size);

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* A new, zeroed element at the end of an array whose length is in count. */
#define APPEND(array, count) ((array) = grow_array((array), (count), sizeof(*(array))), &(array)[(count)++])

#endif
