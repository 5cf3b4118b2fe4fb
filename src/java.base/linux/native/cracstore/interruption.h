/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_INTERRUPTION_H
#define CRAC_INTERRUPTION_H

#include <stdbool.h>

/* Between begin and end, SIGINT, SIGTERM and SIGHUP are only noted. The same signal a second time ends the process. */
void interruption_begin(void);

/* Ends the process by the signal that was noted, if there is one. */
void interruption_end(void);

bool is_interrupted(void);

#endif
