/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <stdatomic.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#include "util/progress.h"

static const char* title;
static uint64_t total;
static _Atomic uint64_t done;

void progress_begin(const char* new_title, uint64_t total_bytes) {
    title = new_title;
    total = isatty(STDERR_FILENO) ? total_bytes : 0;
    done = 0;
}

void progress_advance(uint64_t bytes) {
    if (total > 0) {
        uint64_t before = atomic_fetch_add(&done, bytes);
        uint64_t percent = MIN((before + bytes) * 100 / total, 100);
        if (percent > before * 100 / total) {
            fprintf(stderr, "\r%s: %d%%", title, (int) percent);
        }
    }
}

void progress_end(void) {
    if (total > 0) {
        fputs("\r\033[K", stderr);
    }
    total = 0;
}
