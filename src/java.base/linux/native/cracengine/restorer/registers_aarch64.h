/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_REGISTERS_AARCH64_H
#define CRAC_REGISTERS_AARCH64_H

#include <stdint.h>

/* A thread's registers in a ProcessPlan. */
typedef struct {
    uint64_t general[31], sp, pc, state, thread_pointer;
    uint64_t vectors[64];
    uint32_t float_status, float_control;
    /* For pointer authentication. */
    uint32_t has_address_keys, has_generic_key;
    uint64_t address_keys[8], generic_key[2], enabled_keys;
} Registers;

#endif
