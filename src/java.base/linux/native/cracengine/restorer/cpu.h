/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_CPU_H
#define CRAC_CPU_H

#include <signal.h>
#include <stddef.h>
#include <stdint.h>

#include "restorer/script.h"

/* All that the restorer knows of an architecture. One file implements it for each. */

/* A void (const Call* first, const Call* on_failure, char report[2]) that needs no stack, and runs at any address. */
extern const char cpu_interpreter[], cpu_interpreter_end[];

/* What a mapping may have only once it is filled. */
extern const int CPU_PROTECTION_AFTER_FILL;

/* The signature with which glibc registers its area for restartable sequences. */
extern const uint32_t CPU_RSEQ_SIGNATURE;

/* The most that a thread's registers take of a script. */
#define CPU_THREAD_BYTES  (6 << 10)
#define CPU_THREAD_CALLS  3
#define CPU_PROCESS_CALLS 16

/* Lists the calls that the main thread makes for all, before there is another. The registers are its own. */
void cpu_prepare_process(Script* script, const void* registers);

/* Lists the calls after which a thread goes on from these registers. */
void cpu_resume_thread(Script* script, const void* registers, uint64_t blocked, stack_t signal_stack);

/* The functions of the vDSO that read the kernel's data. NULL follows the last. */
extern const char* const CPU_VDSO_FUNCTIONS[];

#define CPU_FAR_JUMP_BYTES 16

/* Makes a function jump to the room for a far jump, in the same code, and that to the target. */
void cpu_redirect(char* function, char* far_jump, uint64_t target);

#endif
