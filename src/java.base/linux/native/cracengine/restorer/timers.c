/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <signal.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "image/process_plan.h"
#include "restorer/script.h"
#include "restorer/timers.h"
#include "util/error.h"

struct itimerspec timer_setting(PlannedTime interval, PlannedTime remaining) {
    return (struct itimerspec){ { (time_t) interval.seconds, (long) interval.nanos },
                                { (time_t) remaining.seconds, (long) remaining.nanos } };
}

/* The kernel counts the ids up, and the plan has them in that order. */
static bool create(const PlannedTimer* timer, Error* error) {
    struct sigevent event = {
        .sigev_value.sival_ptr = (void*) timer->value,
        .sigev_signo = timer->signal,
        .sigev_notify = timer->notification,
    };
    for (int id; syscall(SYS_timer_create, timer->clock, &event, &id) == 0; syscall(SYS_timer_delete, id)) {
        if (id == timer->id) {
            return true;
        }
        if (id > timer->id) {
            return fail(error, "its POSIX timer %d cannot have that id again", timer->id);
        }
    }
    return fail_system(error, "cannot create its POSIX timer %d", timer->id);
}

bool timers_create(const ProcessPlan* process, Error* error) {
    for (const PlannedTimer* timer = process->timers; timer < process->timers + process->timer_count; timer++) {
        if (timer->is_posix && !create(timer, error)) {
            return false;
        }
    }
    return true;
}

void timers_start(const ProcessPlan* process, Script* script) {
    for (const PlannedTimer* timer = process->timers; timer < process->timers + process->timer_count; timer++) {
        struct itimerspec fine = timer_setting(timer->interval, timer->remaining);
        if (timer->is_posix) {
            uint64_t kept = ADDRESS(script_keep(script, &fine, sizeof(fine)));
            script_call(script,
                        (Call){ SYS_timer_settime, { (uint64_t) timer->id, 0, kept }, OPTIONAL, NULL, FOR_STATE });
        } else {
            struct itimerval coarse;
            TIMESPEC_TO_TIMEVAL(&coarse.it_interval, &fine.it_interval);
            TIMESPEC_TO_TIMEVAL(&coarse.it_value, &fine.it_value);
            uint64_t kept = ADDRESS(script_keep(script, &coarse, sizeof(coarse)));
            script_call(script, (Call){ SYS_setitimer, { (uint64_t) timer->id, kept }, OPTIONAL, NULL, FOR_STATE });
        }
    }
}
