/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_BIND_H
#define CRAC_BIND_H

#include "jli_util.h"

/*
 * Exits if a -XX:CRaCListen among the options is malformed. In a JVM that starts normally, with that flag or as
 * the fall-back of a restore, the sockets that the command has inherited are taken in place of new ones.
 */
void CracCheckListeners(JLI_List options);
void CracInheritListeners(JLI_List options);

#endif
