/* SPDX-License-Identifier: GPL-2.0-only */

/* Preloaded: a process has the time of a week ago, until it is restored under another pid. */

#define _GNU_SOURCE
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static pid_t original;

__attribute__((constructor)) static void note_original(void) {
    original = getpid();
}

int clock_gettime(clockid_t clock, struct timespec* time) {
    int result = (int) syscall(SYS_clock_gettime, clock, time);
    if (clock == CLOCK_REALTIME && getpid() == original) {
        time->tv_sec -= 7 * 24 * 60 * 60;
    }
    return result;
}
