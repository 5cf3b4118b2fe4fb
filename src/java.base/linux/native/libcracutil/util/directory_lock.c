/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <sys/file.h>
#include <sys/time.h>

#include "util/directory_lock.h"
#include "util/error.h"

#define TICKS_PER_SECOND 10

static void interrupt(int signal) {
}

static bool wait_in_ticks(int directory, int operation, MayWait may_wait, Error* error) {
    for (int tick = 0; tick < LOCK_PATIENCE_SECONDS * TICKS_PER_SECOND; tick++) {
        if (flock(directory, operation) == 0) {
            return true;
        }
        if (errno != EINTR) {
            return fail_system(error, "cannot lock the directory");
        }
        if (may_wait != NULL && !may_wait(error)) {
            return false;
        }
    }
    return fail(error, "another process has held the directory's lock for %d seconds; lslocks shows which",
                LOCK_PATIENCE_SECONDS);
}

bool directory_lock(int directory, int operation, MayWait may_wait, Error* error) {
    if (flock(directory, operation | LOCK_NB) == 0) {
        return true;
    }
    /* A waiter that polled could miss its turn every time. */
    struct timeval tick = { 0, 1000000 / TICKS_PER_SECOND };
    struct sigaction old_action;
    sigset_t alarm, old_mask;
    sigemptyset(&alarm);
    sigaddset(&alarm, SIGALRM);
    sigaction(SIGALRM, &(struct sigaction){ .sa_handler = interrupt }, &old_action);
    sigprocmask(SIG_UNBLOCK, &alarm, &old_mask);
    setitimer(ITIMER_REAL, &(struct itimerval){ tick, tick }, NULL);

    bool locked = wait_in_ticks(directory, operation, may_wait, error);

    setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 0 }, { 0, 0 } }, NULL);
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
    sigaction(SIGALRM, &old_action, NULL);
    return locked;
}
