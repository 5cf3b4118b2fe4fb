/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_JOBS_H
#define CRAC_JOBS_H

#include "cracimage.h"
#include "image/keys.h"
#include "options.h"
#include "platform/laziness.h"

/* What the helper process does. It takes orders on a socket, on which the JVM later hears its verdict. */

typedef enum {
    JOB_NO_MORE,
    JOB_READ_AHEAD,
    JOB_SERVE_PAGES, /* it comes with the memory file, and the back end's socket follows */
    JOB_FILL_CACHE,  /* this and the next begin once the copy has started */
    JOB_CHECK_MEMORY,
    JOB_RECORD, /* the working set, from this very copy */
} HelperJob;

typedef struct {
    HelperJob job;
    Laziness laziness;
} Order;

_Noreturn void jobs_run(int socket, Image* image, const Options* options);

/* The same after it has started a download, and has sent its StoreFiles or an error. */
_Noreturn void jobs_run_for_store(int socket, const char* url, const ImageKeys* keys, const Options* options);

#endif
