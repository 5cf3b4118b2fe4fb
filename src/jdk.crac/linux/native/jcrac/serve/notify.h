/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_NOTIFY_H
#define JCRAC_NOTIFY_H

/* Tells systemd how a unit of Type=notify is doing. */

/* Takes the socket's name out of the environment, since only this process may use it. */
void notify_begin(void);

/* Does nothing without a socket. */
void notify(const char* state);

#endif
