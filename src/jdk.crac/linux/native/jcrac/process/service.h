/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_SERVICE_H
#define JCRAC_SERVICE_H

/* What the commands share that run until they are told to end. */

/* A line on stderr, after the time. Any thread may call it. */
void service_log(const char* format, ...) __attribute__((format(printf, 1, 2)));

/* Blocks SIGCHLD and the signals to end, and returns a descriptor that delivers them. */
int service_take_signals(void);

/* Reads one signal from it. */
int service_next_signal(int signals);

#endif
