/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_REGISTERS_X86_64_H
#define CRAC_REGISTERS_X86_64_H

#include <stdint.h>
#include <sys/ucontext.h>

/* A thread's registers in a ProcessPlan. Where XSAVE keeps the extensions depends on the CPU, so they lie apart. */
typedef struct {
    gregset_t general;
    uint64_t fs_base, gs_base;
    struct _libc_fpstate floats;
    uint64_t in_use; /* a bit for each component of XSAVE */
    char ymm_upper[256], masks[64], zmm_upper[512], zmm_further[1024], key_rights[8];
} Registers;

#endif
