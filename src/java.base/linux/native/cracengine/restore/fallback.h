/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_FALLBACK_H
#define CRAC_FALLBACK_H

#include "util/message.h"

typedef enum {
    NOT_BEGUN,    /* this process is as the command has left it */
    BEGUN,        /* it may have some of the image's descriptors and settings */
    FOUND_FAULTY, /* the same, and no other start need try this image */
} Progress;

/* Ends a restore that has failed: with an error, with the next image, or with a normal start if the command allows it.
 */
_Noreturn void fail_or_start_normally(Message* message, const char* cause, Progress progress);

#endif
