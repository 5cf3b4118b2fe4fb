/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "problem.h"

static _Thread_local char* text;

__attribute__((format(printf, 1, 0)))
static char* format_list(const char* format, va_list args) {
    char* result;
    if (vasprintf(&result, format, args) < 0) {
        abort();
    }
    return result;
}

static pthread_key_t text_to_free;

static void create_key(void) {
    pthread_key_create(&text_to_free, free);
}

static bool set_text(char* new_text) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    free(text);
    text = new_text;
    pthread_setspecific(text_to_free, text);
    return false;
}

bool problem(const char* format, ...) {
    va_list args;
    va_start(args, format);
    char* sentence = format_list(format, args);
    va_end(args);
    return set_text(sentence);
}

bool system_problem(const char* format, ...) {
    int error = errno;
    va_list args;
    va_start(args, format);
    set_text(format_list(format, args));
    va_end(args);
    problem("%s: %s", text, strerror(error));
    errno = error;
    return false;
}

const char* problem_text(void) {
    return text != NULL ? text : "";
}

char* format_text(const char* format, ...) {
    va_list args;
    va_start(args, format);
    char* result = format_list(format, args);
    va_end(args);
    return result;
}

void* allocated(void* memory_or_null) {
    if (memory_or_null == NULL) {
        abort();
    }
    return memory_or_null;
}

void* allocate(size_t size) {
    return allocated(calloc(1, size > 0 ? size : 1));
}

void* grow_array(void* array, size_t count, size_t element_size) {
    /* The capacity is the next power of two, so it need not be stored. */
    if ((count & (count - 1)) == 0) {
        array = allocated(reallocarray(array, count == 0 ? 1 : 2 * count, element_size));
    }
    memset((char*) array + count * element_size, 0, element_size);
    return array;
}
