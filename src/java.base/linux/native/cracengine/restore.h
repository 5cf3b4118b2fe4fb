/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_RESTORE_H
#define CRAC_RESTORE_H

/*
 * Turns this process into the restored JVM. The descriptor has the launcher's
 * description of the command, whose options may be long or secret.
 */
_Noreturn void restore(int command);

/* Goes on when CRIU or the JVM has met a problem, and has executed this program again. */
_Noreturn void restore_came_back(int command);

#endif
