/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#include <string.h>

#include "criu/compilation.h"
#include "dump.pb-c.h"
#include "image/process_plan.h"
#include "restorer/registers_aarch64.h"
#include "util/allocation.h"

static void add_keys(Registers* registers, const ArmKeys* keys) {
    const ArmAddressKeys* a = keys->address;
    if (a != NULL) {
        const uint64_t all[] = { a->ia_low, a->ia_high, a->ib_low, a->ib_high,
                                 a->da_low, a->da_high, a->db_low, a->db_high };
        memcpy(registers->address_keys, all, sizeof(all));
        registers->enabled_keys = a->enabled;
        registers->has_address_keys = true;
    }
    if (keys->generic != NULL) {
        registers->generic_key[0] = keys->generic->low;
        registers->generic_key[1] = keys->generic->high;
        registers->has_generic_key = true;
    }
}

bool compile_cpu(ProcessPlan* plan, const DumpedCore* core, CompiledCpu* compiled) {
    const ArmCpu* cpu = core->arm;
    Registers registers = { 0 };
    if (cpu == NULL || cpu->registers->n_general != COUNT(registers.general)
        || cpu->floats->n_vectors != COUNT(registers.vectors)) {
        return false;
    }
    memcpy(registers.general, cpu->registers->general, sizeof(registers.general));
    registers.sp = cpu->registers->sp;
    registers.pc = cpu->registers->pc;
    registers.state = cpu->registers->state;
    registers.thread_pointer = cpu->thread_pointer;
    memcpy(registers.vectors, cpu->floats->vectors, sizeof(registers.vectors));
    registers.float_status = cpu->floats->status;
    registers.float_control = cpu->floats->control;
    if (cpu->keys != NULL) {
        add_keys(&registers, cpu->keys);
    }
    *compiled = (CompiledCpu){
        .registers_at = process_plan_add_bytes(plan, &registers, sizeof(registers)),
        .instruction = registers.pc,
        .thread_pointer = cpu->thread_pointer,
        .clear_address = cpu->clear_address,
    };
    return true;
}
