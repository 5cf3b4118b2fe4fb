/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_JAVA_OPTIONS_H
#define JCRAC_JAVA_OPTIONS_H

#include <stdbool.h>

/* The words of a java command, as the launcher takes them. */

/* Whether the next word belongs to this option. */
bool java_option_takes_word(const char* word);

/* Whether a word ends the options: it is the main class or source file, or announces the jar or module. */
bool java_option_is_main(const char* word);

#endif
