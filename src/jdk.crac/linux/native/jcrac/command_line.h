/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_COMMAND_LINE_H
#define JCRAC_COMMAND_LINE_H

#include "commands.h"

/* What a command takes beside its options. */
typedef enum {
    A_NAME,
    A_FILE,
    TWO_FILES,
    MAYBE_A_DIRECTORY,
    A_VERB_AND_MAYBE_A_DIRECTORY,
    A_DIRECTORY_AND_A_COMMAND,
    A_PID_AND_JAVA_OPTIONS,
    AN_IMAGE,               /* from here on, the first is an image that must exist */
    AN_IMAGE_AND_A_DIRECTORY,
    AN_IMAGE_AND_ARGUMENTS,
    AN_IMAGE_AND_JAVA_OPTIONS,
    AN_IMAGE_JAVA_OPTIONS_AND_A_COMMAND
} Operands;

typedef struct {
    const char* name;
    bool (*run)(Image* image, const Request* request);
    const char* options;
    Operands operands;
    enum { ONLY_PLAIN, NEEDS_KEY, MAY_USE_KEY, AS_STORED } sealed;     /* what it does with a sealed image */
} Command;

/* Takes the words from the command's name on. The first operand becomes image->directory. */
bool command_line_parse(const Command* command, int argc, char** argv, Image* image, Request* request);

#endif
