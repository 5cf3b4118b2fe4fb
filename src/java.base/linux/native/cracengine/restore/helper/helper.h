/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_HELPER_H
#define CRAC_HELPER_H

#include <stdbool.h>
#include <sys/types.h>

#include "image/keys.h"
#include "options.h"
#include "restore/helper/jobs.h"
#include "restore/open/store_files.h"
#include "restore/plan.h"
#include "util/error.h"
#include "util/message.h"

/*
 * The one child that a restore leaves to its JVM. It starts with the first order, so a restore that has none pays
 * nothing for it. It ends when its jobs are done. lib/cracstore is its child, not the JVM's.
 */
typedef struct {
    volatile pid_t pid;
    int socket;        /* -1 until it runs */
    bool owes_verdict; /* whether the JVM has to hear how its jobs end */
    Message* message;
    const Options* options;
} Helper;

/* Starts it for an image in a store, and returns when the download has begun. */
bool helper_download(Helper* helper, const char* url, const ImageKeys* keys, StoreFiles* files, Error* error);

/* Returns false, with errno, if there is no helper to take it. */
bool helper_order(Helper* helper, const RestorePlan* plan, HelperJob job);

/* Has it fill the rest of the plan's memory file, and puts its socket into the plan. */
bool helper_serve_pages(Helper* helper, RestorePlan* plan, int memory_file, Error* error);

/* After the last order. */
bool helper_finish(Helper* helper, RestorePlan* plan, Error* error);

/* Ends the children that a message names, when the restore has failed. */
void helper_end_all(const Message* message);

#endif
