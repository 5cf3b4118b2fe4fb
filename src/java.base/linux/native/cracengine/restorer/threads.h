/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_THREADS_H
#define CRAC_THREADS_H

#include "image/process_plan.h"
#include "restore/plan.h"
#include "restorer/cpu.h"
#include "restorer/script.h"

/* The most that a thread takes of a script, beside its pending signals. */
#define CALLS_PER_THREAD (10 + CPU_THREAD_CALLS)
/* The ranges of the working set that a new thread faults in. They take about as long as to create the next. */
#define ADVICE_PER_THREAD 12
#define BYTES_PER_THREAD  (256 + CPU_THREAD_BYTES)
#define CALLS_PER_SIGNAL  2
#define BYTES_PER_SIGNAL  128

/* Lists the calls after which the kernel neither signals this thread, nor writes to this program's memory for it. */
void threads_leave_program(Script* script);

/* Lists the last calls of a script. They create all threads, and only then let any of them go on. */
void threads_start(const ProcessPlan* process, RestorePlan* plan, Script* script);

#endif
