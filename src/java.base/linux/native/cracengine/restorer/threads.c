/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "image/process_plan.h"
#include "restore/provide/prefetch.h"
#include "restorer/cpu.h"
#include "restorer/script.h"
#include "restorer/threads.h"
#include "restorer/timers.h"

#define THREAD_FLAGS (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM)

/* Of the area for restartable sequences. */
#define RSEQ_LEAST_SIZE  32
#define RSEQ_UNREGISTER  1
#define RSEQ_CPU_OFFSET  4
#define RSEQ_UNAVAILABLE (-2)

/* glibc has them from 2.35 on. */
extern const ptrdiff_t __rseq_offset __attribute__((weak, visibility("default")));
extern const unsigned __rseq_size __attribute__((weak, visibility("default")));

void threads_leave_program(Script* script) {
    const uint64_t all = UINT64_MAX;
    uint64_t kept = ADDRESS(script_keep(script, &all, sizeof(all)));
    script_call(script, (Call){ SYS_rt_sigprocmask, { SIG_SETMASK, kept, 0, sizeof(all) }, 0, NULL, FOR_STATE });
    if (&__rseq_size != NULL && __rseq_size != 0) {
        uint64_t area = ADDRESS((char*) __builtin_thread_pointer() + __rseq_offset);
        script_call(script, (Call){ __NR_rseq,
                                    { area, MAX(__rseq_size, RSEQ_LEAST_SIZE), RSEQ_UNREGISTER, CPU_RSEQ_SIGNATURE },
                                    0,
                                    NULL,
                                    FOR_STATE });
    }
    script_call(script, (Call){ SYS_set_tid_address, { 0 }, OPTIONAL, NULL, FOR_STATE });
    script_call(script,
                (Call){ SYS_set_robust_list, { 0, sizeof(struct robust_list_head) }, OPTIONAL, NULL, FOR_STATE });
}

static Call* try_call(Script* script, Call call) {
    call.least = OPTIONAL;
    call.purpose = FOR_STATE;
    return script_call(script, call);
}

static void queue_signals(const ProcessPlan* process, int thread, Script* script) {
    for (const PlannedSignal* signal = process->signals; signal < process->signals + process->signal_count; signal++) {
        if (signal->thread != thread) {
            continue;
        }
        const siginfo_t* info = script_keep(script, process->bytes + signal->info_at, sizeof(*info));
        const uint64_t pid = (uint64_t) getpid(), number = (uint64_t) info->si_signo;
        if (thread == WHOLE_PROCESS) {
            try_call(script, (Call){ .number = SYS_rt_sigqueueinfo, { pid, number, ADDRESS(info) } });
        } else {
            Call* ask = try_call(script, (Call){ .number = SYS_gettid });
            Call* queue =
                try_call(script, (Call){ .number = SYS_rt_tgsigqueueinfo, { pid, 0, number, ADDRESS(info) } });
            ask->result = (int32_t*) &queue->arguments[1];
        }
    }
}

/* None of these can fail, unless a kernel lacks a feature that a thread can do without. */
static void adopt_thread(const ProcessPlan* process, size_t index, Script* script) {
    const PlannedThread* thread = &process->threads[index];
    try_call(script, (Call){ .number = SYS_set_tid_address, { thread->clear_address } });
    try_call(script, (Call){ .number = SYS_set_robust_list, { thread->robust_list, sizeof(struct robust_list_head) } });
    if (thread->rseq != 0) {
        /* Those who use the area look at this. The kernel replaces it if it takes the area. */
        script_store(script, (void*) (thread->rseq + RSEQ_CPU_OFFSET), RSEQ_UNAVAILABLE);
        try_call(script, (Call){ .number = __NR_rseq, { thread->rseq, thread->rseq_size, 0, thread->rseq_signature } });
    }
    if (thread->name_at != 0) {
        const char* name = process->bytes + thread->name_at;
        try_call(script,
                 (Call){ .number = SYS_prctl, { PR_SET_NAME, ADDRESS(script_keep(script, name, strlen(name) + 1)) } });
    }
    if (thread->no_new_privileges) {
        try_call(script, (Call){ .number = SYS_prctl, { PR_SET_NO_NEW_PRIVS, 1 } });
    }
    if (thread->death_signal != 0) {
        try_call(script, (Call){ .number = SYS_prctl, { PR_SET_PDEATHSIG, thread->death_signal } });
    }
    queue_signals(process, (int) index, script);
}

static void resume_thread(const ProcessPlan* process, size_t index, Script* script) {
    const PlannedThread* thread = &process->threads[index];
    stack_t signal_stack = {
        .ss_sp = (void*) thread->signal_stack,
        .ss_size = thread->signal_stack_size,
        .ss_flags = thread->signal_stack_size != 0 ? (int) thread->signal_stack_flags & ~SS_ONSTACK : SS_DISABLE,
    };
    cpu_resume_thread(script, process->bytes + thread->registers_at, thread->blocked, signal_stack);
}

static size_t count_signals(const ProcessPlan* process, size_t thread) {
    size_t count = 0;
    for (size_t i = 0; i < process->signal_count; i++) {
        count += process->signals[i].thread == (int) thread;
    }
    return count;
}

/* The cores would be idle while the main thread creates the others. */
static void load_some_pages(RestorePlan* plan, Script* script) {
    CracAdvice each;
    for (int i = 0; i < ADVICE_PER_THREAD && prefetch_take(plan, &each); i++) {
        try_call(script, (Call){ .number = SYS_madvise, { each.start, each.length, each.advice } });
    }
}

void threads_start(const ProcessPlan* process, RestorePlan* plan, Script* script) {
    int32_t* gate = script_keep(script, NULL, sizeof(*gate));
    cpu_prepare_process(script, process->bytes + process->threads[0].registers_at);
    for (size_t i = 1; i < process->thread_count; i++) {
        size_t signals = count_signals(process, i);
        Script own = script_branch(script, CALLS_PER_THREAD + ADVICE_PER_THREAD + signals * CALLS_PER_SIGNAL,
                                   BYTES_PER_THREAD + signals * BYTES_PER_SIGNAL);
        adopt_thread(process, i, &own);
        load_some_pages(plan, &own);
        try_call(&own, (Call){ .number = SYS_futex, { ADDRESS(gate), FUTEX_WAIT_PRIVATE, 0 } });
        resume_thread(process, i, &own);
        /* Its id is in place before any thread can look for it. */
        script_call(script, (Call){ SYS_clone,
                                    { THREAD_FLAGS, [5] = ADDRESS(own.calls) },
                                    0,
                                    (int32_t*) process->threads[i].id_address,
                                    FOR_THREADS });
    }
    script_store(script, (void*) process->threads[0].id_address, getpid());
    adopt_thread(process, 0, script);
    queue_signals(process, WHOLE_PROCESS, script);
    timers_start(process, script);
    script_store(script, gate, 1);
    try_call(script, (Call){ .number = SYS_futex, { ADDRESS(gate), FUTEX_WAKE_PRIVATE, INT_MAX } });
    resume_thread(process, 0, script);
}
