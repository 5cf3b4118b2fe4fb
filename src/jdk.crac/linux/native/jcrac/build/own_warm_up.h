/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_OWN_WARM_UP_H
#define JCRAC_OWN_WARM_UP_H

/* For a JVM under CRaCCache, whose message is on stdin: sends it the requests of CRaCWarmUp. Prints only why it fails.
 */
int own_warm_up(void);

#endif
