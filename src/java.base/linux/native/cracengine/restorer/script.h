/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_SCRIPT_H
#define CRAC_SCRIPT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/error.h"

/*
 * The end of a restore removes this program from memory, with its stack and its C library. So that part is a list of
 * system calls, in an area of its own. A few instructions there, the interpreter, make them one by one.
 */

/* What a call is for, which explains its failure. */
typedef enum {
    FOR_MEMORY = 1,
    FOR_CONTENT,
    FOR_VDSO,
    FOR_LAYOUT,
    FOR_THREADS,
    FOR_KEYS,
    FOR_STATE,
} Purpose;

/* In the place of a call's number: the result is the low half of the first argument. */
#define NO_CALL (-1)
/* As the least result: any will do. */
#define OPTIONAL INT64_MIN

/*
 * The interpreter knows this layout, and two calls. The child of a clone goes on with the list in the last argument.
 * rt_sigreturn takes its stack pointer, and on aarch64 its thread pointer.
 */
typedef struct {
    int64_t number;
    uint64_t arguments[6];
    int64_t least;   /* a lower result is a failure */
    int32_t* result; /* gets it, unless it is NULL */
    uint64_t purpose;
} Call;

#define ADDRESS(pointer) ((uint64_t) (uintptr_t) (pointer))

typedef struct {
    char* start;
    size_t size;
    Call* calls; /* right after the interpreter's page */
    size_t count;
    char* data;      /* it grows down from the end of the area */
    bool is_at_once; /* calls are made, and not listed */
    Call failed;     /* the first of those that has failed; its purpose is 0 if none has */
    int failure;     /* its errno */
} Script;

/* The size of an area for so many calls and bytes of data. */
size_t script_size(size_t calls, size_t data);

/* Takes over such an area, which is mapped and zeroed. */
Script script_in(char* area, size_t size);

/* A list for the child of a clone, which lies in the data of this one. */
Script script_branch(Script* script, size_t calls, size_t data);

/* Lists or makes a call. Returns the listed one, or NULL. */
Call* script_call(Script* script, Call call);

/* Copies bytes into the area, aligned for any use. NULL gives zeros. */
void* script_keep(Script* script, const void* bytes, size_t length);

/* Lists the writing of a word. */
void script_store(Script* script, void* address, int32_t value);

/*
 * Runs the calls, and returns only if it cannot begin. If one fails, the process executes
 * the program with CRAC_COMMAND_RESTORE_FAILED, a text for script_explain, and the last argument.
 */
void script_run(Script* script, const char* program, const char* last_argument, Error* error);

bool script_explain(const char* text, Error* error);

/* Whether all that were made at once have succeeded. */
bool script_check(const Script* script, Error* error);

#endif
