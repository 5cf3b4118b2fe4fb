/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CPU_H
#define CRAC_CPU_H

#include "jli_util.h"

/*
 * glibc chooses its string and math routines before main runs. If the options
 * ask for fewer CPU features than it has used, runs the command again under a
 * tunable that hides the others. Otherwise returns.
 */
void CracLimitLibcIfAsked(JLI_List options);

#endif
