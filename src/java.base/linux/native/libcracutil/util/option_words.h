/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_OPTION_WORDS_H
#define CRAC_OPTION_WORDS_H

/* A copy of a word of java's command line. If it gives engine options, those with these keys are left out. They end
 * with NULL. */
char* engine_options_without(const char* word, const char* const* keys);

#endif
