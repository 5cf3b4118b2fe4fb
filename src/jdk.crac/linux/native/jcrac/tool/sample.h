/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_SAMPLE_H
#define JCRAC_SAMPLE_H

#include <stdbool.h>
#include <time.h>

#include "util/error.h"
#include "util/strings_list.h"

/* What a tool is proved on: the files of the working directory, and the standard input. */
typedef struct {
    char* directory; /* the working directory */
    char* folder;    /* a private one, with the two that follow */
    char* saved;
    char* copy;
    int input; /* a file, or -1 if there is none that can be read twice */
} Sample;

/* Makes the private folder. Call it before the fork whose parent removes that. */
bool sample_prepare(Sample* sample, Error* error);

/* Saves the files, apart from images and one further directory, and keeps the input for this process too. */
bool sample_save(Sample* sample, const char* left_out, Error* error);

/* Makes the copy as the sample was when it was saved. */
bool sample_renew_copy(const Sample* sample, Error* error);

/* A line for each file below a directory, which changes with its mode and content. With a time, also if it was written
 * since. */
Strings sample_describe(const char* directory, const char* left_out, const struct timespec* since);

/* A word in which each path at or below one directory leads to another. The caller frees it. */
char* sample_move_paths(const char* word, const char* from, const char* to);

void sample_remove(const Sample* sample);

#endif
