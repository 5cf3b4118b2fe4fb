/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_PAGE_SERVER_H
#define CRAC_PAGE_SERVER_H

#include <pthread.h>
#include <stdbool.h>

#include "cracimage.h"
#include "platform/laziness.h"
#include "util/error.h"

typedef struct {
    const Image* image;
    Laziness laziness;
    int memory_file; /* it has all that is not lazy already */
    int back_end;    /* the socket on which the userfaultfd and its mappings come */
    int verdict;     /* gets a zero byte when all is there, or else the cause of a failure */
} PageServerSetup;

/*
 * Starts a thread that unpacks the rest of the JVM's memory: the pages that fault, and meanwhile the working set
 * and all others. If it fails, it ends the process.
 */
bool page_server_start(pthread_t* thread, const PageServerSetup* setup, Error* error);

#endif
