/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_KEEPING_H
#define CRAC_KEEPING_H

/* The commands of the same names in crac_protocol.h, for a JVM whose start has missed the cache. They return a status.
 */
int cache_claim(void);
int cache_commit(void);

#endif
