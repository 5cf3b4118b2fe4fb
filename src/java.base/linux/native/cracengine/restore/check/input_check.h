/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_INPUT_CHECK_H
#define CRAC_INPUT_CHECK_H

#include <stdbool.h>

#include "cracimage.h"
#include "options.h"
#include "util/error.h"
#include "util/message.h"

/*
 * Whether a normal start would read what the image's did. What differs, and may be read again by the application's
 * callbacks, is added to the command instead.
 */
bool input_check(const Image* image, Message* command, const Options* options, Error* error);

/* Why a copy has given its restore back, if that is for inputs which its callbacks have left unread. Otherwise NULL. */
char* input_check_explain_unread(const Message* command);

#endif
