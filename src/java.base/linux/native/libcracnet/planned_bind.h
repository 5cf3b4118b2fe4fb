/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PLANNED_BIND_H
#define CRAC_PLANNED_BIND_H

#include "crac_protocol.h"

/* The plan that the VM has given, or an empty one. */
const CracListen* listen_plan(void);

#endif
