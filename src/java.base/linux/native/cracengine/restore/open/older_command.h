/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_OLDER_COMMAND_H
#define CRAC_OLDER_COMMAND_H

#include <stdbool.h>

#include "util/error.h"
#include "util/message.h"
#include "util/strings_list.h"

/* A restore command, as the JDK of an earlier release has to get it. Starts out zeroed. */
typedef struct {
    Strings words, variables;
} OlderCommand;

/*
 * Leaves out what this JDK has seen to, and that one would refuse. If the directory is not NULL, it has a plain copy of
 * the image, and takes the image's place.
 */
bool older_command_make(OlderCommand* command, const Message* message, const char* java, bool is_first_release,
                        const char* directory, Error* error);

void OlderCommand_cleanup(OlderCommand* command);

#endif
