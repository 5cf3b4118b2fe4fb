/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "util/allocation.h"
#include "util/cleanup.h"

void* allocated(void* memory_or_null) {
    if (memory_or_null == NULL) {
        abort();
    }
    return memory_or_null;
}

void* allocate(size_t size) {
    return allocated(calloc(1, size > 0 ? size : 1));
}

char* copy_text(const char* text) {
    return allocated(strdup(text));
}

char* format_list(const char* format, va_list args) {
    char* result;
    if (vasprintf(&result, format, args) < 0) {
        abort();
    }
    return result;
}

char* format_text(const char* format, ...) {
    va_list args;
    va_start(args, format);
    char* result = format_list(format, args);
    va_end(args);
    return result;
}

void append_text(char** text, const char* format, ...) {
    va_list args;
    va_start(args, format);
    OWNED char* more = format_list(format, args);
    va_end(args);
    OWNED char* earlier = *text;
    *text = format_text("%s%s", earlier != NULL ? earlier : "", more);
}

void* grow_array(void* array, size_t count, size_t element_size) {
    /* The capacity is the next power of two, so it need not be stored. */
    if ((count & (count - 1)) == 0) {
        array = allocated(reallocarray(array, count == 0 ? 1 : 2 * count, element_size));
    }
    memset((char*) array + count * element_size, 0, element_size);
    return array;
}
