/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_HOST_LIBC_H
#define CRAC_HOST_LIBC_H

#include <stdbool.h>
#include <stdint.h>

#include "util/error.h"

#define HOST_LIBC_PROGRAM "craclibc"
/* Its answer goes to this descriptor, since a preloaded library may print too. */
#define HOST_LIBC_ANSWER 3
/* With the zero byte. glibc takes no longer name for a locale. */
#define HOST_LIBC_TEXT_BYTES 256

typedef enum {
    THREAD_ID_UNKNOWN,
    THREAD_ID_CLEARED_AT_EXIT, /* it is in the word that the kernel clears then */
    THREAD_ID_AT_OFFSET,
} ThreadIdPlace;

/*
 * What a JVM that started with this environment would find in the host's C library. The engine is linked with one of
 * its own, so lib/craclibc looks, and answers with these bytes.
 */
typedef struct {
    ThreadIdPlace thread_id;
    int32_t thread_id_offset; /* from the thread pointer */
    char version[HOST_LIBC_TEXT_BYTES];
    char encoding[HOST_LIBC_TEXT_BYTES];
    char display_locale[HOST_LIBC_TEXT_BYTES];
    char format_locale[HOST_LIBC_TEXT_BYTES];
} HostLibc;

bool host_libc_ask(HostLibc* libc, Error* error);

#endif
