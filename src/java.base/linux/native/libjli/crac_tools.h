/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CRAC_TOOLS_H
#define CRAC_CRAC_TOOLS_H

#include "jli_util.h"

/* The images that may be of this main class or jar: the one of jcrac run, or else those in JDK_CRAC_TOOLS. */
JLI_List CracFindTools(const char* what);

/* Under jcrac build --tool: takes the low descriptors, so that the JVM's own get other numbers than a caller's. */
void CracReserveDescriptors(void);

#endif
