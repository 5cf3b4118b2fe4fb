/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_RESTORE_H
#define CRAC_RESTORE_H

/*
 * Turns this process into the restored JVM. The fields, ended by NULL, are the
 * launcher's description of the command.
 */
_Noreturn void restore(char** fields);

/* Where CRIU comes back to, with its error, when it could not do that. */
_Noreturn void restore_failed_in_criu(const char* error);

#endif
