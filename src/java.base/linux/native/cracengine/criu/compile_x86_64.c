/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <string.h>
#include <sys/param.h>

#include "criu/compilation.h"
#include "dump.pb-c.h"
#include "image/process_plan.h"
#include "restorer/registers_x86_64.h"

static void copy_some(void* to, size_t room, const void* from, size_t length) {
    if (length > 0) {
        memcpy(to, from, MIN(room, length));
    }
}

#define COPY_ARRAY(to, message, field) \
    copy_some(to, sizeof(to), (message)->field, (message)->n_##field * sizeof(*(message)->field))

/* The x87 and SSE registers. */
#define FIRST_COMPONENTS 3

static void add_floats(Registers* registers, const X86Floats* floats) {
    registers->floats = (struct _libc_fpstate){
        .cwd = (uint16_t) floats->control,
        .swd = (uint16_t) floats->status,
        .ftw = (uint16_t) floats->tags,
        .fop = (uint16_t) floats->operation,
        .rip = floats->instruction,
        .rdp = floats->operand,
        .mxcsr = floats->mxcsr,
        .mxcr_mask = floats->mxcsr_mask,
    };
    COPY_ARRAY(registers->floats._st, floats, stack);
    COPY_ARRAY(registers->floats._xmm, floats, xmm);
    registers->in_use = FIRST_COMPONENTS;
    const X86Extensions* extensions = floats->extensions;
    if (extensions != NULL) {
        registers->in_use |= extensions->in_use;
        COPY_ARRAY(registers->ymm_upper, extensions, ymm_upper);
        COPY_ARRAY(registers->masks, extensions, masks);
        COPY_ARRAY(registers->zmm_upper, extensions, zmm_upper);
        COPY_ARRAY(registers->zmm_further, extensions, zmm_further);
        COPY_ARRAY(registers->key_rights, extensions, key_rights);
    }
}

bool compile_cpu(ProcessPlan* plan, const DumpedCore* core, CompiledCpu* compiled) {
    if (core->x86 == NULL) {
        return false;
    }
    const X86Registers* r = core->x86->registers;
    const uint64_t general[NGREG] = {
        [REG_R8] = r->r8,
        [REG_R9] = r->r9,
        [REG_R10] = r->r10,
        [REG_R11] = r->r11,
        [REG_R12] = r->r12,
        [REG_R13] = r->r13,
        [REG_R14] = r->r14,
        [REG_R15] = r->r15,
        [REG_RDI] = r->rdi,
        [REG_RSI] = r->rsi,
        [REG_RBP] = r->rbp,
        [REG_RBX] = r->rbx,
        [REG_RDX] = r->rdx,
        [REG_RAX] = r->rax,
        [REG_RCX] = r->rcx,
        [REG_RSP] = r->rsp,
        [REG_RIP] = r->rip,
        [REG_EFL] = r->flags,
        [REG_CSGSFS] = r->cs | r->ss << 48,
    };
    Registers registers = { .fs_base = r->fs_base, .gs_base = r->gs_base };
    memcpy(registers.general, general, sizeof(general));
    add_floats(&registers, core->x86->floats);
    *compiled = (CompiledCpu){
        .registers_at = process_plan_add_bytes(plan, &registers, sizeof(registers)),
        .instruction = r->rip,
        .thread_pointer = r->fs_base,
        .clear_address = core->x86->clear_address,
    };
    return true;
}
