/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_TRAINING_H
#define JCRAC_TRAINING_H

#include <stdbool.h>
#include <stdint.h>

#include "cracimage.h"
#include "util/error.h"

/* What is done to a copy in training, beside this thread. */
typedef struct {
    const char* name;
    bool (*start)(void* context, Error* error);
    /* Whether it has ended, and then its status. */
    bool (*has_ended)(void* context, int* status);
    void* context;
    int output; /* for the copy, or -1 */
} Exercise;

/* Runs a copy, and publishes the image again with the pages that it has touched. Sets their size. */
bool training_run(Image* image, const char* stage, char** java_options, const Exercise* exercise, uint64_t* working_set,
                  Error* error);

#endif
