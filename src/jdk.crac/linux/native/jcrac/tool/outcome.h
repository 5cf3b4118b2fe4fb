/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_OUTCOME_H
#define JCRAC_OUTCOME_H

#include <stdbool.h>

#include "util/strings_list.h"

/* What a run of a tool has done. */
typedef struct {
    int status;
    Strings output, errors; /* on a terminal, all is output */
    Strings files;          /* as from sample_describe */
} Outcome;

/* The lines of a file of output, without what no two runs share: durations, and the JVM's own notices. */
Strings outcome_read_lines(int fd);

/* How a restored run differs from a normal one in a way that a second normal one does not, or NULL. The caller frees
 * it. */
char* outcome_find_difference(const Outcome* restored, const Outcome* normal, const Outcome* second);

void Outcome_cleanup(Outcome* outcome);

#endif
