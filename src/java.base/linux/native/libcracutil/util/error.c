/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

#include "util/allocation.h"
#include "util/cleanup.h"
#include "util/error.h"

__attribute__((format(printf, 3, 0))) static void set(Error* error, ErrorKind kind, const char* format, va_list args) {
    if (error == NULL) {
        return;
    }
    int saved = errno;
    char* text = format_list(format, args);
    free(error->text);
    *error = (Error){ kind, text };
    errno = saved;
}

bool fail(Error* error, const char* format, ...) {
    va_list args;
    va_start(args, format);
    set(error, ERROR_REFUSED, format, args);
    va_end(args);
    return false;
}

bool fail_as(Error* error, ErrorKind kind, const char* format, ...) {
    va_list args;
    va_start(args, format);
    set(error, kind, format, args);
    va_end(args);
    return false;
}

bool fail_system(Error* error, const char* format, ...) {
    va_list args;
    va_start(args, format);
    set(error, ERROR_SYSTEM, format, args);
    va_end(args);
    return error_wrap(error, "%s: %m", error_text(error));
}

bool error_wrap(Error* error, const char* format, ...) {
    va_list args;
    va_start(args, format);
    set(error, error != NULL ? error->kind : ERROR_NONE, format, args);
    va_end(args);
    return false;
}

const char* error_text(const Error* error) {
    return error != NULL && error->text != NULL ? error->text : "";
}

void Error_cleanup(Error* error) {
    memory_cleanup(&error->text);
    *error = (Error){ 0 };
}
