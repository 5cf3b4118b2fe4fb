/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_TOOL_OPTIONS_H
#define CRAC_TOOL_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

#include "inputs/inputs.h"
#include "util/strings_list.h"

/*
 * A tool may keep its options in static fields, so its image serves only those that it has been proved for. Its
 * operands, such as the names of files, may be any.
 *
 * A pattern has a line for each word that counts: = and the word; or ? and an option that ends with an equals sign,
 * for any value; or only ?, for any word that is no option.
 */

/* One that only these very words fit. */
char* tool_options_exactly(const Strings* words);

/*
 * For the words of a run in this directory, which is over. So many at their start have to stay as they are, and so
 * do the names of the files that are among the inputs.
 */
char* tool_options_pattern(const Strings* words, size_t fixed, const Inputs* inputs, const char* inputs_directory);

/* Returns a word of the first pattern that names an input, and that the later one lacks in that role, or NULL. */
char* tool_options_find_lost_input(const char* first, const char* later, const Inputs* inputs, const char* directory);

/* For a user, with a space before each word. */
char* tool_options_show(const char* pattern);

/* The number of words that an exact one has. */
size_t tool_options_count(const char* exact);

bool tool_options_fit(const char* pattern, const Strings* words);

#endif
