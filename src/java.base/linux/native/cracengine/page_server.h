/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PAGE_SERVER_H
#define CRAC_PAGE_SERVER_H

#include "cracimage.h"
#include "handover.h"

/*
 * Starts a process that unpacks the rest of the JVM's memory: the pages that
 * fault, and meanwhile the working set and all others. Then it ends. It tells
 * the JVM so with a zero byte, or else why it gave up.
 */
bool page_server_start(Handover* handover, Unpacker* unpacker, const WorkingSet* set);

#endif
