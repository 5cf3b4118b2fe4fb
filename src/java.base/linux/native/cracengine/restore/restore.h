/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_RESTORE_H
#define CRAC_RESTORE_H

/*
 * Turns this process into the restored JVM. The descriptor has the launcher's
 * description of the command, whose options may be long or secret.
 */
_Noreturn void restore(int description);

/* Goes on when CRIU or the JVM has failed, and has executed this program again. The JVM's own cause comes first. */
_Noreturn void restore_came_back(int description, const char* cause);

#endif
