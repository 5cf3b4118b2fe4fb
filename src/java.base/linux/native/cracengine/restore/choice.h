/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CHOICE_H
#define CRAC_CHOICE_H

#include <stdbool.h>

#include "restore/command.h"
#include "util/message.h"
#include "util/strings_list.h"

/*
 * A cache, or a directory of tools, offers a command several images. One engine tries one of them. If that does not
 * fit, the command is executed again, and told which have been passed over. After the last it starts normally.
 */

bool choice_has_cache(const Message* command);

/* Whether the command names no image by itself. */
bool choice_is_open(const Message* command);

/* Takes what an earlier engine has left. It runs before the environment is looked at. */
void choice_resume(Message* command);

/* Gives the command its next candidate as its place. Returns false if there is none. */
bool choice_take_next(RestoreCommand* command);

/* Notes why the present one has failed, and whether it is of no use to any start. */
void choice_pass_over(Message* command, const char* cause, bool is_faulty);

/* Adds to the environment in which the command is executed again. */
void choice_prepare_next(const Message* command, Strings* environment);

#endif
