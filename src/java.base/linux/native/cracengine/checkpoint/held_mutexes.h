/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_HELD_MUTEXES_H
#define CRAC_HELD_MUTEXES_H

#include "criu/dumped_memory.h"
#include "image/manifest.h"
#include "util/message.h"

/*
 * glibc's recursive, error-checking and robust mutexes record their owner's thread id.
 * In a copy that thread has another, and can neither lock nor unlock them again.
 *
 * Looks in the dumped memory for one that a thread in the request's "native" fields
 * holds. Returns that field's description of the thread, or NULL.
 */
const char* find_mutex_holder(const Manifest* manifest, const DumpedMemory* memory, const Message* request);

#endif
