/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_TOOL_COMMAND_H
#define JCRAC_TOOL_COMMAND_H

#include <stdbool.h>
#include <stddef.h>

#include "image/manifest.h"
#include "util/strings_list.h"

/* The command that starts a tool normally. A run from the image goes through it too, so what it computes applies. */

/* The same command, in a form that starts the same code in any directory. */
Strings tool_command_anchor(char* const* typed);

/*
 * How many words of such a command start the tool, given the number of arguments that its main method has had.
 * It is 0 if the command takes no further arguments, as with sh -c.
 */
size_t tool_command_measure(const Strings* command, size_t main_arguments);

/* The command that an image has recorded, with these arguments. It is empty if that is not there. */
Strings tool_command_for(const Manifest* manifest, char* const* arguments);

/* Lets a script that this process starts find this JDK. A program of the JDK needs nothing. */
void tool_command_show_jdk(const char* program);

#endif
