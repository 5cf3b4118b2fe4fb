/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PROBLEM_H
#define CRAC_PROBLEM_H

#include <stdbool.h>
#include <stddef.h>

/*
 * A function that can fail returns false or -1, and leaves a sentence for the
 * user here, for its thread. Both setters return false, and may be given problem_text().
 */
bool problem(const char* format, ...) __attribute__((format(printf, 1, 2)));

/* Adds the meaning of errno to the sentence. */
bool system_problem(const char* format, ...) __attribute__((format(printf, 1, 2)));

const char* problem_text(void);

/* These end the process when memory runs out. What allocate returns is zeroed. */
char* format_text(const char* format, ...) __attribute__((format(printf, 1, 2)));
void* allocate(size_t size);
void* allocated(void* memory_or_null);
void* grow_array(void* array, size_t count, size_t element_size);

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* A new, zeroed element at the end of an array whose length is in count. */
#define APPEND(array, count) \
    ((array) = grow_array((array), (count), sizeof(*(array))), &(array)[(count)++])

#endif
