/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <linux/futex.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "checkpoint/held_mutexes.h"
#include "crac_protocol.h"
#include "criu/dumped_memory.h"
#include "image/manifest.h"
#include "util/message.h"

/* The bits of a mutex's kind. Statically initialized mutexes make them part of glibc's ABI. */
#define TYPE_BITS    3
#define ROBUST_BIT   16
#define INHERIT_BIT  32
#define SHARED_BIT   128
#define ELISION_BITS (256 | 512)

/* Anything larger is not a depth of recursion, nor a number of waiters on a condition. */
#define PLAUSIBLE_COUNT 64

static bool is_held_by_id(const struct __pthread_mutex_s* mutex) {
    int type = mutex->__kind & TYPE_BITS;
    if (mutex->__owner <= 0 || mutex->__nusers == 0 || mutex->__nusers > PLAUSIBLE_COUNT
        || mutex->__count > PLAUSIBLE_COUNT
        || (mutex->__kind & ~(TYPE_BITS | ROBUST_BIT | INHERIT_BIT | SHARED_BIT | ELISION_BITS)) != 0) {
        return false;
    }
    if (mutex->__kind & (ROBUST_BIT | INHERIT_BIT)) {
        return (mutex->__lock & FUTEX_TID_MASK) == mutex->__owner;
    }
    return (mutex->__lock == 1 || mutex->__lock == 2) && mutex->__list.__prev == NULL && mutex->__list.__next == NULL
           && (type == PTHREAD_MUTEX_RECURSIVE ? mutex->__count > 0
                                               : type == PTHREAD_MUTEX_ERRORCHECK && mutex->__count == 0);
}

static const char* search(const char* bytes, uint64_t start, uint64_t end, const Message* request) {
    for (uint64_t offset = start; offset + sizeof(pthread_mutex_t) <= end; offset += _Alignof(pthread_mutex_t)) {
        const struct __pthread_mutex_s* mutex = (const void*) (bytes + offset);
        const char* thread;
        for (size_t i = 0; is_held_by_id(mutex) && (thread = message_next(request, CRAC_KEY_NATIVE, &i)) != NULL;) {
            if (atoi(thread) == mutex->__owner) {
                return crac_text_after(thread, CRAC_NUMBERED_FORMAT);
            }
        }
    }
    return NULL;
}

const char* find_mutex_holder(const Manifest* manifest, const DumpedMemory* memory, const Message* request) {
    if (message_last(request, CRAC_KEY_NATIVE, NULL) == NULL) {
        return NULL;
    }
    const char* holder = NULL;
    for (const Range* span = manifest->spans; holder == NULL && span < manifest->spans + manifest->span_count; span++) {
        if (span_is_native(span)) {
            holder = search(memory->bytes, span->start, span->end, request);
        }
    }
    return holder;
}
