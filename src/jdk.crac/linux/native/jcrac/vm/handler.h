/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef JCRAC_HANDLER_H
#define JCRAC_HANDLER_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "pages/page_stream.h"
#include "util/error.h"
#include "vm/recording.h"
#include "vm/warden.h"

/* Serves one packed file to any number of machines, each on a thread of its own. */
typedef struct {
    const PageSource* source;
    Recording stored;
    Recording fresh;                /* what the machine that is recorded has faulted on */
    const Recording* _Atomic ahead; /* one of those */
    atomic_int record_fd;           /* the next machine is recorded, unless this is -1 */
    int record_millis;
    const Warden* warden;  /* or NULL */
    int stop;              /* an eventfd */
    bool is_quiet;         /* about what goes well */
    pthread_rwlock_t busy; /* each thread holds it for reading */
} Handler;

/* Records for so long, unless that is 0. */
bool handler_open(Handler* handler, const char* path, int record_millis, Error* error);

/* Takes a monitor's connection. */
void handler_add(Handler* handler, int connection);

/* Ends the machines that are left, which would wait for ever. */
void handler_stop(Handler* handler);

#endif
