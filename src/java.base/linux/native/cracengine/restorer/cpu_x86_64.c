/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/ucontext.h>

#include "restorer/cpu.h"
#include "restorer/registers_x86_64.h"
#include "restorer/script.h"
#include "util/allocation.h"

_Static_assert(offsetof(Call, least) == 56 && offsetof(Call, result) == 64 && offsetof(Call, purpose) == 72
                   && sizeof(Call) == 80 && SYS_rt_sigreturn == 15 && SYS_clone == 56,
               "the interpreter has these numbers");

__asm__(".pushsection .rodata\n"
        ".globl cpu_interpreter, cpu_interpreter_end\n"
        ".hidden cpu_interpreter, cpu_interpreter_end\n"
        "cpu_interpreter:\n"
        "    endbr64\n"
        "    mov   %rdi, %rbx\n" /* the call */
        "    mov   %rsi, %r12\n" /* those after a failure */
        "    mov   %rdx, %r13\n" /* the report */
        "1:  mov   (%rbx), %rax\n"
        "    mov   8(%rbx), %rdi\n"
        "    mov   16(%rbx), %rsi\n"
        "    mov   24(%rbx), %rdx\n"
        "    mov   32(%rbx), %r10\n"
        "    mov   40(%rbx), %r8\n"
        "    mov   48(%rbx), %r9\n"
        "    cmp   $15, %rax\n"
        "    cmove %rdi, %rsp\n"
        "    test  %rax, %rax\n"
        "    jns   2f\n"
        "    movslq %edi, %rax\n"
        "    jmp   3f\n"
        "2:  syscall\n"
        "    cmpq  $56, (%rbx)\n"
        "    jne   3f\n"
        "    test  %rax, %rax\n"
        "    jnz   3f\n"
        "    mov   %r9, %rbx\n" /* in the child */
        "    jmp   1b\n"
        "3:  mov   64(%rbx), %rcx\n"
        "    jrcxz 4f\n"
        "    mov   %eax, (%rcx)\n"
        "4:  cmp   56(%rbx), %rax\n"
        "    jl    5f\n"
        "    add   $80, %rbx\n"
        "    jmp   1b\n"
        "5:  neg   %eax\n"
        "    mov   %al, 1(%r13)\n"
        "    mov   72(%rbx), %al\n"
        "    mov   %al, (%r13)\n"
        "    mov   %r12, %rbx\n"
        "    jmp   1b\n"
        "cpu_interpreter_end:\n"
        ".popsection");

const int CPU_PROTECTION_AFTER_FILL = 0;
const uint32_t CPU_RSEQ_SIGNATURE = 0x53053053;

#define FIRST_COMPONENTS 3
#define XSAVE_LEAF       0xD
#define XSAVE_HEADER     512
#define XSAVE_LEAST      576
/* It has room for each component below. */
#define XSAVE_BYTES 4096

/* In uc_flags: the frame has a stack segment. */
#define HAS_STACK_SEGMENT 2

#define COMPONENT(number, member) \
    { number, offsetof(Registers, member), sizeof(((Registers*) 0)->member) }

static const struct {
    unsigned number;
    size_t offset, size;
} COMPONENTS[] = {
    COMPONENT(2, ymm_upper),   COMPONENT(5, masks),      COMPONENT(6, zmm_upper),
    COMPONENT(7, zmm_further), COMPONENT(9, key_rights),
};

/* 0 if the kernel saves only the first components, without XSAVE. */
static uint64_t enabled_components(void) {
    static bool is_known;
    static uint32_t low, high;
    unsigned unused, features = 0;
    if (!is_known && __get_cpuid(1, &unused, &unused, &features, &unused) && (features & bit_OSXSAVE)) {
        __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    }
    is_known = true;
    return low;
}

/* The instruction is slow in a virtual machine. */
static unsigned component_offset(size_t index) {
    static unsigned offsets[COUNT(COMPONENTS)];
    if (offsets[index] == 0) {
        unsigned size, flags, unused;
        __cpuid_count(XSAVE_LEAF, COMPONENTS[index].number, size, offsets[index], flags, unused);
    }
    return offsets[index];
}

/* As the kernel would have written them for a signal. A component that this CPU lacks was not for the JVM's code. */
static struct _libc_fpstate* keep_floats(Script* script, const Registers* registers) {
    char* area = script_keep(script, NULL, XSAVE_BYTES);
    memcpy(area, &registers->floats, sizeof(registers->floats));
    uint64_t in_use = FIRST_COMPONENTS;
    uint32_t size = XSAVE_LEAST;
    for (size_t i = 0; i < COUNT(COMPONENTS); i++) {
        uint64_t bit = UINT64_C(1) << COMPONENTS[i].number;
        if (registers->in_use & enabled_components() & bit) {
            memcpy(area + component_offset(i), (const char*) registers + COMPONENTS[i].offset, COMPONENTS[i].size);
            size = MAX(size, component_offset(i) + (uint32_t) COMPONENTS[i].size);
            in_use |= bit;
        }
    }
    if (enabled_components() != 0) {
        struct _fpx_sw_bytes description = { FP_XSTATE_MAGIC1, size + FP_XSTATE_MAGIC2_SIZE, in_use, size, { 0 } };
        memcpy(area + XSAVE_HEADER - sizeof(description), &description, sizeof(description));
        memcpy(area + XSAVE_HEADER, &in_use, sizeof(in_use));
        memcpy(area + size, &(uint32_t){ FP_XSTATE_MAGIC2 }, FP_XSTATE_MAGIC2_SIZE);
    }
    return (struct _libc_fpstate*) area;
}

void cpu_prepare_process(Script* script, const void* registers) {
}

void cpu_resume_thread(Script* script, const void* planned, uint64_t blocked, stack_t signal_stack) {
    const Registers* registers = planned;
    ucontext_t* context = script_keep(script, NULL, sizeof(*context));
    context->uc_flags = HAS_STACK_SEGMENT;
    context->uc_stack = signal_stack;
    memcpy(context->uc_mcontext.gregs, registers->general, sizeof(registers->general));
    context->uc_mcontext.fpregs = keep_floats(script, registers);
    memcpy(&context->uc_sigmask, &blocked, sizeof(blocked));

    script_call(script, (Call){ SYS_arch_prctl, { ARCH_SET_FS, registers->fs_base }, OPTIONAL, NULL, FOR_STATE });
    if (registers->gs_base != 0) {
        script_call(script, (Call){ SYS_arch_prctl, { ARCH_SET_GS, registers->gs_base }, OPTIONAL, NULL, FOR_STATE });
    }
    script_call(script, (Call){ SYS_rt_sigreturn, { ADDRESS(context) }, 0, NULL, FOR_STATE });
}

const char* const CPU_VDSO_FUNCTIONS[] = {
    "__vdso_clock_gettime", "__vdso_gettimeofday", "__vdso_time", "__vdso_clock_getres",
    "__vdso_getcpu",        "__vdso_getrandom",    NULL,
};

void cpu_redirect(char* function, char* far_jump, uint64_t target) {
    static const char JUMP = '\xE9', JUMP_TO_NEXT_WORD[] = { '\xFF', '\x25', 0, 0, 0, 0 };
    int32_t distance = (int32_t) (far_jump - (function + sizeof(JUMP) + sizeof(distance)));
    memcpy(mempcpy(function, &JUMP, sizeof(JUMP)), &distance, sizeof(distance));
    memcpy(mempcpy(far_jump, JUMP_TO_NEXT_WORD, sizeof(JUMP_TO_NEXT_WORD)), &target, sizeof(target));
}
