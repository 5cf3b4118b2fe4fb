/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_TOOL_CHECK_H
#define CRAC_TOOL_CHECK_H

#include <stdbool.h>

#include "cracimage.h"
#include "inputs/inputs.h"
#include "options.h"
#include "util/error.h"
#include "util/message.h"

/* What a tool's image demands of a run, beside the inputs that any image has. */

/* Takes what jcrac passes through a tool's command. It runs before the environment is looked at. */
void tool_hear_jcrac(Message* command);

/* Whether the command is for this image at all. If it is not, the error is empty. */
bool tool_is_meant(const Image* image, const Message* command, Error* error);

/* Whether this is the run that proves the image, and so is compared by its result. */
bool tool_is_being_proved(const Message* command);

/* Checks the options, the terminal and the directory. */
bool tool_check_run(const Manifest* manifest, const Inputs* inputs, const Message* command, Error* error);

/* Tells the JVM what it needs for the run, and jcrac that a proof begins. */
void tool_begin_run(const Manifest* manifest, Message* command);

/* The cause may be NULL. */
void tool_explain_normal_run(const Message* command, const char* cause);

#endif
