/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CHECKPOINT_H
#define CRAC_CHECKPOINT_H

/* Serves the JVM at the other end of the channel, its parent. Returns the exit status. */
int checkpoint(int channel);

#endif
