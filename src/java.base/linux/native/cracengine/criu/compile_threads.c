/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/time.h>

#include "crac_protocol.h"
#include "criu/compilation.h"
#include "criu/dump_file.h"
#include "criu/dumped_memory.h"
#include "dump.pb-c.h"
#include "host/host_libc.h"
#include "image/process_plan.h"
#include "util/allocation.h"
#include "util/error.h"

#define NANOS_PER_MICRO 1000

static void add_pending(ProcessPlan* plan, const DumpedSignals* pending, int thread) {
    for (size_t i = 0; pending != NULL && i < pending->n_all; i++) {
        ProtobufCBinaryData info = pending->all[i]->info;
        *APPEND(plan->signals, plan->signal_count) =
            (PlannedSignal){ thread, process_plan_add_bytes(plan, info.data, info.len) };
    }
}

static void add_interval_timer(ProcessPlan* plan, int id, const DumpedIntervalTimer* timer) {
    const PlannedTime interval = { timer->interval_seconds, timer->interval_micros * NANOS_PER_MICRO };
    PlannedTime remaining = { timer->remaining_seconds, timer->remaining_micros * NANOS_PER_MICRO };
    /* That one stands still while its signal is pending. The others keep their interval when they are stopped. */
    if (planned_time_is_zero(remaining) && id == ITIMER_REAL) {
        remaining = interval;
    }
    if (!planned_time_is_zero(remaining)) {
        *APPEND(plan->timers, plan->timer_count) =
            (PlannedTimer){ .id = id, .interval = interval, .remaining = remaining };
    }
}

static void add_timers(ProcessPlan* plan, const DumpedTimers* timers) {
    add_interval_timer(plan, ITIMER_REAL, timers->real);
    add_interval_timer(plan, ITIMER_VIRTUAL, timers->user);
    add_interval_timer(plan, ITIMER_PROF, timers->profile);
    for (size_t i = 0; i < timers->n_posix; i++) {
        const DumpedPosixTimer* timer = timers->posix[i];
        *APPEND(plan->timers, plan->timer_count) = (PlannedTimer){
            .is_posix = true,
            .id = (int32_t) timer->id,
            .clock = (int32_t) timer->clock,
            .signal = (int32_t) timer->signal,
            .notification = (int32_t) timer->notification,
            .value = timer->value,
            .interval = { timer->interval_seconds, timer->interval_nanos },
            .remaining = { timer->remaining_seconds, timer->remaining_nanos },
        };
    }
}

/* The kernel shows only the remaining time, also of one that is set to a date. */
static bool check_no_dated_timer(const ProcessPlan* plan, Error* error) {
    for (const PlannedTimer* timer = plan->timers; timer < plan->timers + plan->timer_count; timer++) {
        if (timer->is_posix && planned_clock_tells_date(timer->clock) && !planned_time_is_zero(timer->remaining)) {
            return fail(error,
                        "the POSIX timer %d runs on the wall clock, so it may be set to a date, which a copy would "
                        "miss; stop it before the checkpoint",
                        timer->id);
        }
    }
    return true;
}

static void add_task(ProcessPlan* plan, const DumpedTask* task) {
    uint64_t signal = 0;
    for (size_t i = 0; i < task->n_actions; i++) {
        /* These two can have no action. */
        do {
            signal++;
        } while (signal == SIGKILL || signal == SIGSTOP);
        const DumpedAction* action = task->actions[i];
        *APPEND(plan->actions, plan->action_count) =
            (PlannedAction){ signal, action->handler, action->flags, action->restorer, action->mask };
    }
    add_pending(plan, task->pending, WHOLE_PROCESS);
    add_timers(plan, task->timers);
    plan->process->is_subreaper = (uint32_t) task->is_subreaper;
    plan->process->barriers = task->barriers;
}

/* Returns 0 for a thread that the C library does not know. */
static uint64_t find_id(const Compilation* job, const CompiledCpu* cpu, uint32_t id) {
    const HostLibc* libc = job->libc;
    uint64_t address = libc->thread_id == THREAD_ID_AT_OFFSET ? cpu->thread_pointer + (uint64_t) libc->thread_id_offset
                                                              : cpu->clear_address;
    Section word = dumped_memory_at(job->memory, address);
    bool has_id = word.length >= sizeof(id) && memcmp(job->memory->bytes + word.offset, &id, sizeof(id)) == 0;
    return has_id ? address : 0;
}

static bool is_in_restorer(const Manifest* manifest, uint64_t address) {
    const Range* range = manifest_range_at(manifest, address);
    return range != NULL && strcmp(range->kind, CRAC_RESTORER_KIND) == 0;
}

static bool add_thread(Compilation* job, uint32_t id, Error* error) {
    ProcessPlan* plan = &job->plan;
    const DumpedCore* core =
        dump_file_only(dump_file_open(job->generation, "core-%" PRIu32 ".img", id), &dumped_core__descriptor, error);
    if (core == NULL) {
        return false;
    }
    const DumpedThread* thread = core->thread;
    bool is_main = plan->thread_count == 0;
    CompiledCpu cpu;
    if (!compile_cpu(plan, core, &cpu) || (is_main && core->task == NULL)) {
        return fail(error, "CRIU has not saved all of the thread %" PRIu32, id);
    }
    if (thread->seccomp_mode != 0) {
        return fail(error, "the application has installed a seccomp filter, which a copy would not have; "
                           "install it after the restore");
    }
    if (is_in_restorer(job->manifest, cpu.instruction)) {
        return fail_as(error, ERROR_BUSY, "the thread %" PRIu32 " has not run since the last restore", id);
    }
    uint64_t id_address = find_id(job, &cpu, id);
    if (is_main && id_address == 0) {
        return fail(error,
                    "the JVM has another C library than this JDK's engine, so a copy would have stale thread ids");
    }
    if (is_main) {
        add_task(plan, core->task);
    }
    add_pending(plan, thread->pending, (int) plan->thread_count);
    const char* name = is_main ? core->task->name : thread->name;
    const DumpedRseq* rseq = thread->rseq != NULL ? thread->rseq : &(DumpedRseq){ .address = 0 };
    *APPEND(plan->threads, plan->thread_count) = (PlannedThread){
        .id_address = id_address,
        .clear_address = cpu.clear_address,
        .robust_list = thread->robust_list,
        .blocked = is_main ? core->task->blocked : thread->blocked,
        .signal_stack = thread->signal_stack->start,
        .signal_stack_size = thread->signal_stack->size,
        .signal_stack_flags = thread->signal_stack->flags,
        .rseq = rseq->address,
        .rseq_size = rseq->size,
        .rseq_signature = rseq->signature,
        .no_new_privileges = thread->credentials->no_new_privileges,
        .death_signal = thread->death_signal,
        .registers_at = cpu.registers_at,
        .name_at = name != NULL ? process_plan_add_text(plan, name) : 0,
    };
    return true;
}

bool compile_threads(Compilation* job, Error* error) {
    const DumpedTree* tree =
        dump_file_only(dump_file_open(job->generation, "pstree.img"), &dumped_tree__descriptor, error);
    if (tree == NULL) {
        return false;
    }
    if (job->libc->thread_id == THREAD_ID_UNKNOWN) {
        return fail(error,
                    "this JDK cannot find where the C library (glibc %s) keeps the ids of threads, so a copy "
                    "would have stale ones",
                    job->libc->version);
    }
    for (size_t i = 0; i < tree->n_threads; i++) {
        if (!add_thread(job, tree->threads[i], error)) {
            return false;
        }
    }
    return check_no_dated_timer(&job->plan, error);
}
