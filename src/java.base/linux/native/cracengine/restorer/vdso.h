/* SPDX-License-Identifier: GPL-2.0-only WITH Classpath-exception-2.0 */

#ifndef CRAC_VDSO_H
#define CRAC_VDSO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "image/process_plan.h"
#include "restorer/script.h"
#include "util/error.h"

/*
 * The JVM's C library calls the vDSO at its old address. The same code is moved there. On another kernel the old code
 * comes back instead, and its functions jump to the new ones.
 */

#define VDSO_MAPPING_LIMIT 4
#define VDSO_CALLS         (2 * VDSO_MAPPING_LIMIT + 3)

/* This process's, with the pages that it reads. */
typedef struct {
    uint64_t bounds[VDSO_MAPPING_LIMIT + 1]; /* of its mappings, which are adjacent */
    size_t count;
    uint64_t code, code_length;
} Vdso;

bool vdso_find(Vdso* vdso, Error* error);

/* Their offsets in this process's code, or 0 for those that it lacks. */
void vdso_find_functions(uint32_t offsets[VDSO_FUNCTION_LIMIT]);

/* How much memory the next two need to lay things aside. It may stay in use. */
size_t vdso_room(const Vdso* vdso, const PlannedVdso* planned);

/* Lists the calls that take it out of the way, before all else is unmapped. */
void vdso_lay_aside(const Vdso* vdso, Script* script, char* room);

/* The room is mapped and writable. */
void vdso_put_back(const Vdso* vdso, const ProcessPlan* plan, Script* script, char* room);

#endif
