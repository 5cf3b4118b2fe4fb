/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <elf.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/ucontext.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "restorer/cpu.h"
#include "restorer/registers_aarch64.h"
#include "restorer/script.h"

_Static_assert(offsetof(Call, least) == 56 && offsetof(Call, result) == 64 && offsetof(Call, purpose) == 72
                   && sizeof(Call) == 80 && SYS_rt_sigreturn == 139 && SYS_clone == 220,
               "the interpreter has these numbers");

__asm__(".pushsection .rodata\n"
        ".balign 4\n"
        ".globl cpu_interpreter, cpu_interpreter_end\n"
        ".hidden cpu_interpreter, cpu_interpreter_end\n"
        "cpu_interpreter:\n"
        "    mov  x19, x0\n" /* the call */
        "    mov  x20, x1\n" /* those after a failure */
        "    mov  x21, x2\n" /* the report */
        "1:  ldp  x8, x0, [x19]\n"
        "    ldp  x1, x2, [x19, 16]\n"
        "    ldp  x3, x4, [x19, 32]\n"
        "    ldr  x5, [x19, 48]\n"
        "    tbz  x8, 63, 2f\n"
        "    sxtw x0, w0\n"
        "    b    4f\n"
        "2:  cmp  x8, 139\n"
        "    b.ne 3f\n"
        "    mov  sp, x0\n"
        "    msr  tpidr_el0, x1\n"
        "3:  svc  0\n"
        "    cmp  x8, 220\n"
        "    b.ne 4f\n"
        "    cbnz x0, 4f\n"
        "    mov  x19, x5\n" /* in the child */
        "    b    1b\n"
        "4:  ldp  x9, x10, [x19, 56]\n"
        "    cbz  x10, 5f\n"
        "    str  w0, [x10]\n"
        "5:  cmp  x0, x9\n"
        "    b.lt 6f\n"
        "    add  x19, x19, 80\n"
        "    b    1b\n"
        "6:  neg  w0, w0\n"
        "    strb w0, [x21, 1]\n"
        "    ldrb w0, [x19, 72]\n"
        "    strb w0, [x21]\n"
        "    mov  x19, x20\n"
        "    b    1b\n"
        "cpu_interpreter_end:\n"
        ".popsection");

/* The kernel brings a page to the instruction cache once: when it is first executable. */
const int CPU_PROTECTION_AFTER_FILL = PROT_EXEC;
const uint32_t CPU_RSEQ_SIGNATURE = 0xD428BC00;

/* Older headers lack these. */
#define HAS_ADDRESS_KEYS    (UINT64_C(1) << 30)
#define HAS_GENERIC_KEY     (UINT64_C(1) << 31)
#define SET_ENABLED_KEYS    60
#define ADDRESS_KEYS_REGSET 0x407
#define GENERIC_KEY_REGSET  0x408

/* The two for instructions and the two for data. */
#define ALL_ADDRESS_KEYS 0xF

/* For both sets of keys, and their iovecs. */
#define KEY_BYTES 256

static Call* set_keys(Script* script, int set, const void* keys, size_t size) {
    struct iovec vector = { script_keep(script, keys, size), size };
    uint64_t kept = ADDRESS(script_keep(script, &vector, sizeof(vector)));
    return script_call(
        script,
        (Call){
            SYS_ptrace, { PTRACE_SETREGSET, (uint64_t) getpid(), (uint64_t) set, kept }, OPTIONAL, NULL, FOR_KEYS });
}

/* Only a tracer can set keys, so a child does it. It leaves its result in a call of its parent. */
static void trace_own_process(Script* script, const Registers* registers, bool with_generic_key) {
    const uint64_t pid = (uint64_t) getpid();
    /* That fails without Yama, where it is not needed. */
    script_call(script, (Call){ SYS_prctl, { PR_SET_PTRACER, pid }, OPTIONAL, NULL, FOR_KEYS });
    Call* clone = script_call(script, (Call){ SYS_clone, { CLONE_VM | CLONE_FILES }, 0, NULL, FOR_KEYS });
    script_call(script, (Call){ SYS_wait4, { (uint64_t) -1, 0, __WCLONE }, 0, NULL, FOR_KEYS });
    script_call(script, (Call){ SYS_prctl, { PR_SET_PTRACER, 0 }, OPTIONAL, NULL, FOR_KEYS });
    Call* verdict = script_call(script, (Call){ NO_CALL, { (uint64_t) -EPERM }, 0, NULL, FOR_KEYS });

    Script child = script_branch(script, CPU_PROCESS_CALLS, KEY_BYTES);
    clone->arguments[5] = ADDRESS(child.calls);
    script_call(&child, (Call){ SYS_ptrace, { PTRACE_SEIZE, pid }, OPTIONAL, NULL, FOR_KEYS });
    script_call(&child, (Call){ SYS_ptrace, { PTRACE_INTERRUPT, pid }, OPTIONAL, NULL, FOR_KEYS });
    script_call(&child, (Call){ SYS_wait4, { pid, 0, __WALL }, OPTIONAL, NULL, FOR_KEYS });
    if (with_generic_key) {
        set_keys(&child, GENERIC_KEY_REGSET, registers->generic_key, sizeof(registers->generic_key));
    }
    set_keys(&child, ADDRESS_KEYS_REGSET, registers->address_keys, sizeof(registers->address_keys))->result =
        (int32_t*) verdict->arguments;
    script_call(&child, (Call){ SYS_ptrace, { PTRACE_DETACH, pid }, OPTIONAL, NULL, FOR_KEYS });
    script_call(&child, (Call){ SYS_exit, { 0 }, OPTIONAL, NULL, FOR_KEYS });
}

/* Return addresses on the stacks are signed with the keys of the dump, or not at all. Threads inherit the keys. */
void cpu_prepare_process(Script* script, const void* planned) {
    const Registers* registers = planned;
    const uint64_t abilities = getauxval(AT_HWCAP);
    if (!(abilities & HAS_ADDRESS_KEYS)) {
        return;
    }
    if (registers->has_address_keys) {
        trace_own_process(script, registers, registers->has_generic_key && (abilities & HAS_GENERIC_KEY));
    }
    if (registers->enabled_keys != ALL_ADDRESS_KEYS) {
        script_call(
            script,
            (Call){ SYS_prctl, { SET_ENABLED_KEYS, ALL_ADDRESS_KEYS, registers->enabled_keys }, 0, NULL, FOR_KEYS });
    }
}

void cpu_resume_thread(Script* script, const void* planned, uint64_t blocked, stack_t signal_stack) {
    const Registers* registers = planned;
    struct {
        siginfo_t info;
        ucontext_t context;
    }* frame = script_keep(script, NULL, sizeof(*frame));
    frame->context.uc_stack = signal_stack;
    memcpy(&frame->context.uc_sigmask, &blocked, sizeof(blocked));
    mcontext_t* machine = &frame->context.uc_mcontext;
    memcpy(machine->regs, registers->general, sizeof(registers->general));
    machine->sp = registers->sp;
    machine->pc = registers->pc;
    machine->pstate = registers->state;
    struct fpsimd_context floats = {
        { FPSIMD_MAGIC, sizeof(floats) }, registers->float_status, registers->float_control, { 0 }
    };
    memcpy(floats.vregs, registers->vectors, sizeof(floats.vregs));
    /* The zeros after it end the list of such records. */
    memcpy((char*) machine + offsetof(struct sigcontext, __reserved), &floats, sizeof(floats));
    script_call(script, (Call){ SYS_rt_sigreturn, { ADDRESS(frame), registers->thread_pointer }, 0, NULL, FOR_STATE });
}

const char* const CPU_VDSO_FUNCTIONS[] = {
    "__kernel_clock_gettime", "__kernel_gettimeofday", "__kernel_clock_getres", "__kernel_getrandom", NULL,
};

void cpu_redirect(char* function, char* far_jump, uint64_t target) {
    /* ldr x16, the word that follows; br x16 */
    static const uint32_t JUMP_TO_NEXT_WORD[] = { 0x58000050, 0xD61F0200 };
    const uint32_t branch = 0x14000000 | ((uint32_t) ((far_jump - function) / 4) & 0x3FFFFFF);
    memcpy(function, &branch, sizeof(branch));
    memcpy(mempcpy(far_jump, JUMP_TO_NEXT_WORD, sizeof(JUMP_TO_NEXT_WORD)), &target, sizeof(target));
}
