/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JVM_CRAC_H
#define JVM_CRAC_H

#include "crac_protocol.h"
#include "jni.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The library that binds sockets by a plan, or NULL while there is no plan. Any thread may call this. */
JNIEXPORT const CracNet* JVM_CracNet(void);

#ifdef __cplusplus
}
#endif

#endif
