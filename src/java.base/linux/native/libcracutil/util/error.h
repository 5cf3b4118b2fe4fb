/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_ERROR_H
#define CRAC_ERROR_H

#include <stdbool.h>

/*
 * A function that can fail takes an Error* last. It then returns false, -1 or NULL, and has filled that in.
 * After a success the error means nothing.
 */

typedef enum {
    ERROR_NONE,
    ERROR_REFUSED, /* what was asked for cannot be done */
    ERROR_SYSTEM,  /* a system call has failed */
    ERROR_DAMAGED, /* stored bytes are not as they were written */
    ERROR_BUSY,    /* the same may work in a moment */
    ERROR_CRASHED, /* a program that was to go on has ended */
    ERROR_USAGE,   /* the command line is wrong */
} ErrorKind;

/* Starts out zeroed. */
typedef struct {
    ErrorKind kind;
    char* text; /* a sentence for the user, without a full stop */
} Error;

/* For a caller that does not care why. */
#define IGNORE_ERROR ((Error*) NULL)

/* These replace the text, which may be among their arguments. They return false, and leave errno as it is. */
bool fail(Error* error, const char* format, ...) __attribute__((format(printf, 2, 3)));
bool fail_as(Error* error, ErrorKind kind, const char* format, ...) __attribute__((format(printf, 3, 4)));
/* Adds the meaning of errno to the sentence. */
bool fail_system(Error* error, const char* format, ...) __attribute__((format(printf, 2, 3)));
/* For an error on its way up. It keeps its kind. */
bool error_wrap(Error* error, const char* format, ...) __attribute__((format(printf, 2, 3)));

const char* error_text(const Error* error);

void Error_cleanup(Error* error);

#endif
