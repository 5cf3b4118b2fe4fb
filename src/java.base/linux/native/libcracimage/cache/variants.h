/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_VARIANTS_H
#define CRAC_VARIANTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#include "util/error.h"
#include "util/message.h"

/*
 * The directory of -XX:CRaCCache has one for each program, and that one for each variant: an image of the program
 * for some CPU, files and settings. doc/image-format.md describes it.
 */

#define VARIANTS_LOCK "lock"

typedef struct {
    char* path;
    Message record; /* empty while the image is being written, or if its writer was killed */
    char* fault;    /* why it is set aside, or NULL */
    uint64_t hits, bytes;
    time_t created, expires, used;
    int64_t used_nanos;
} Variant;

typedef struct {
    Variant* items; /* the last used first */
    size_t count;
} Variants;

void Variants_cleanup(Variants* variants);

/* Whether only this user can change what the directory holds. A missing one passes. */
bool variants_check_private(const char* directory, Error* error);

/* Those of a program, or of all programs. Only the second finds their sizes. */
Variants variants_of(const char* program);
Variants variants_of_all(const char* root);

bool variant_is_complete(const Variant* variant);

/* It lists a variant, whose directory it creates if there is no image. */
bool variant_write_record(const char* path, const Message* record, Error* error);

/* Removes its image, and keeps the rest for the count of those that were of no use. */
void variant_set_aside(const char* path, const char* fault);

/* Why an earlier start has set it aside, or has to now since a copy has failed early. Or NULL. */
char* variant_find_fault(const char* path);

/* Counts a hit. Returns the descriptor for the key PROBATION, or -1. */
int variant_begin_use(const char* path);

/* Removes the expired ones, and then those that were used longest ago. The caller holds the lock of that program,
 * if it names one. */
void variants_prune(const char* root, const char* own_program, uint64_t limit);

#endif
