/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_COMPARISON_H
#define CRAC_COMPARISON_H

#include <stdbool.h>

#include "image/manifest.h"
#include "inputs/differences.h"
#include "inputs/inputs.h"
#include "util/error.h"
#include "util/message.h"

/* Compares an image's inputs with this process, and with a restore command, which may be empty. */
typedef struct {
    const Inputs* inputs;
    const Manifest* manifest;
    const Message* command;
    bool takes_directory; /* whether the copy gets this process's working directory */
    /* A clone, or a copy that wakes, goes on as a running JVM would. Only what it is given anew can differ. */
    bool continues;
    Differences* differences;
} Comparison;

#define OTHER_SETTINGS \
    "a copy would keep the settings of the start that it was made from, and those are not the ones here"

/* Fills in the differences that neither the image's CRaCMayChange nor the command's allows. */
void compare_inputs(const Comparison* comparison);

/* Whether the image is younger than its own CRaCMaxAge, and than the command's. */
bool check_age(const Manifest* manifest, const Message* command, Error* error);

/* A variable or a property that the application asked for, and that has the first word of this variable. Or NULL. */
const Input* inputs_find_related(const Inputs* inputs, const char* name);

/* The rest is for the parts of a comparison. */

/* Whether the command names the image's own main class or jar, so that it is all that a normal start would get. */
bool command_is_whole(const Comparison* comparison);

/* The name of an option, without its value. The caller frees it. */
char* option_name(const char* option);

void compare_variables(const Comparison* comparison);
void compare_command(const Comparison* comparison);
void compare_files(const Comparison* comparison);

#endif
